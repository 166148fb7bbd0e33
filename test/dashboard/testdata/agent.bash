# A stand-in for a terminal agent. Words in a prompt say what it does, and it
# adds each prompt and answer to a file in HOME.
export LC_ALL=C.UTF-8
heard="$HOME/heard-$PORT"
stty -icanon -echo -icrnl
printf '\033[?2004h'

key() {
	IFS= read -rsN1 key || exit
	if [[ $key == $'\e' ]] && IFS= read -rsN2 -t 0.05 rest; then
		key=$rest
		[[ $key == '[2' ]] && IFS= read -rsN3 rest && key+=$rest
	fi
}

line() {
	local pasting=
	line=
	while key; do
		case $key in
		'[200~') pasting=1 ;;
		'[201~') pasting= ;;
		$'\r' | $'\n')
			echo
			[[ $pasting ]] || return
			line+=/
			;;
		*) line+=$key && printf %s "$key" ;;
		esac
	done
}

choose() {
	local at=1 marks
	while :; do
		marks=(' ' ' ' ' ') && marks[at]=❯
		printf '\033[2J\033[H%s\n\n\nRun make clean?\n%s 1. Yes\n%s 2. No\n' "$prompt" "${marks[1]}" "${marks[2]}"
		key
		case $key in
		'[A') at=1 ;;
		'[B') at=2 ;;
		1 | 2) at=$key && break ;;
		$'\r' | $'\n') break ;;
		$'\e') at=esc && break ;;
		esac
	done
	echo "chose $at" >>"$heard"
	printf '\033[2J\033[H'
}

while printf '> ' && { line || :; }; do
	prompt=$line
	echo "$prompt" >>"$heard"
	while [[ $prompt == *slowly* && ! -e $HOME/go ]]; do printf . && sleep 0.1; done
	[[ $prompt == *edit* ]] && echo work >"$PORT.txt"
	[[ $prompt == *ask* ]] && choose
	[[ $prompt == *twice* ]] && choose
	[[ $prompt == *confirm* ]] && printf 'Which port? ' && { line || :; } && echo "typed $line" >>"$heard"
	[[ $prompt == *crash* ]] && echo 'out of tokens' && exit 3
	echo "finished: $prompt"
done
