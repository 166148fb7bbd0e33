# What of a runspace can be carried to another. The loop's $proxy leads to it.

function Get-Items([string]$drive) { $proxy.InvokeProvider.ChildItem.Get($drive, $false) }

function Initialize-Saving {
    $script:builtIn = @{ Matches = $true; _ = $true; PSItem = $true; foreach = $true; switch = $true }
    foreach ($variable in Get-Items 'variable:') { if ($variable.Name -notlike '*Preference') { $builtIn[$variable.Name] = $true } }
    $builtIn.Remove('LASTEXITCODE')
    $script:stock = @{}
    foreach ($alias in Get-Items 'alias:') { $stock[$alias.Name] = $alias.Definition }
}

function Get-Variables {
    foreach ($variable in Get-Items 'variable:') {
        if (-not $builtIn.ContainsKey($variable.Name) -and $variable.Name -match '^(?!__mc_)\w+$') { $variable }
    }
}

function Format-Text([string]$text) {
    $quoted = "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
    $quoted.Replace([string][char]0, "' + [char]0 + '")
}

# An expression that gives the value again, or nothing. Since this runs after each
# command, it spends at most $script:budget and calls no code of the value's own.
function Format-Value($value) {
    if (--$script:budget -lt 0) { return }
    if ($null -eq $value) { return '$null' }
    if ($value -is [string]) { if ($value.Length -le 1MB) { '(' + (Format-Text $value) + ')' }; return }
    if ($value -is [bool]) { return '$' + $value }
    $type = $value.psobject.BaseObject.GetType()
    if ($value -is [datetime]) { return '([datetime]::FromBinary(' + $value.ToBinary() + '))' }
    if ($value -is [Management.Automation.PathInfo]) { return '(Resolve-Path -LiteralPath ' + (Format-Text $value.Path) + ' -ErrorAction Stop)' }
    if ($value -is [IO.FileSystemInfo]) { return "([$type]" + (Format-Text $value.FullName) + ')' }
    if ($value -is [scriptblock]) { return '([scriptblock]::Create(' + (Format-Text $value) + '))' }
    if ($type.IsPrimitive -or $type.IsEnum -or $type -in [decimal], [guid], [timespan], [version], [uri]) { return "([$type]" + (Format-Text $value) + ')' }
    $script:budget -= 10 # so that a value which holds itself ends soon
    $parts = [Collections.Generic.List[string]]::new()
    if ($value -is [array] -or $value -is [Collections.ArrayList] -or $type -eq [Collections.Generic.List[string]]) {
        foreach ($item in $value) { if (-not ($part = Format-Value $item)) { return }; $parts.Add(",$part") }
        return "([$type]@(" + ($parts -join ';') + '))'
    }
    if ($value -is [hashtable]) { $cast, $pairs = '', $value }
    elseif ($value -is [Collections.Specialized.OrderedDictionary]) { $cast, $pairs = '[ordered]', $value }
    elseif ($type -eq [Management.Automation.PSCustomObject]) { $cast, $pairs = '[pscustomobject]', $value.psobject.Properties }
    else { return }
    foreach ($pair in $pairs.GetEnumerator()) {
        if ($pair.MemberType -and $pair.MemberType -ne 'NoteProperty') { return }
        if (-not ($key = Format-Value $pair.Name) -or -not ($part = Format-Value $pair.Value)) { return }
        $parts.Add("$key=$part")
    }
    "($cast@{" + ($parts -join ';') + '})'
}

# A script that restores the runspace, and the names of the variables that it leaves out.
function Get-Saved {
    $lines, $unsaved = [Collections.Generic.List[string]]::new(), @()
    foreach ($variable in Get-Variables) {
        $script:budget = 500
        $value = try { Format-Value $variable.Value } catch {}
        if ($value) { $lines.Add('try { $' + $variable.Name + " = $value } catch {}") } else { $unsaved += '$' + $variable.Name }
    }
    foreach ($function in Get-Items 'function:') {
        $tree = $function.ScriptBlock.Ast
        if (-not $function.Module -and $tree -is [Management.Automation.Language.FunctionDefinitionAst]) { $lines.Add($tree.Extent.Text) }
    }
    foreach ($alias in Get-Items 'alias:') {
        if (-not $alias.Module -and $stock[$alias.Name] -ne $alias.Definition) {
            $lines.Add('try { Set-Alias -Force ' + (Format-Text $alias.Name) + ' ' + (Format-Text $alias.Definition) + ' } catch {}')
        }
    }
    ($lines -join "`n").Replace([string][char]0, ''), ($unsaved -join ' ')
}

# A job also gets serialised copies of the variables that Get-Saved leaves out.
function Get-Copies {
    $unsaved = (Get-Saved)[1].Split(' ')
    foreach ($variable in Get-Variables) {
        if ($unsaved -notcontains '$' + $variable.Name) { continue }
        $xml = [Management.Automation.PSSerializer]::Serialize($variable.Value, 2)
        '${0} = [Management.Automation.PSSerializer]::Deserialize({1})' -f $variable.Name, (Format-Text $xml)
    }
}

