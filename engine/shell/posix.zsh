# What zsh does in place of posix.sh's way. sh could not parse it.
__mc_flavour=zsh
__mc_printf() { builtin printf "$@"; }
__mc_arm() {
	TRAPINT() {
		[[ -n $__mc_busy ]] || return 0
		__mc_busy= __mc_aborted=$-
		set +e
		return 130
	}
}
__mc_save() {
	builtin printf '%s ' ${__mc_pipes+"${__mc_pipes[@]}"}
	__mc_list
	builtin printf "\0__mc_options '"
	setopt
	builtin printf "'"
}
__mc_list() {
	emulate -L zsh -o extended_glob
	builtin printf '\0'
	export -p
	typeset -p IFS dirstack ${${(k)parameters[(R)^*(special|export|hide|undefined)*]}:#__mc_*}
	builtin printf '\0'
	functions -m '^(__mc_*|TRAPINT)'
	builtin printf '\0'
	alias -L
	alias -sL
}
__mc_options() { for __mc_name in ${(f)1}; do setopt $__mc_name; done }
