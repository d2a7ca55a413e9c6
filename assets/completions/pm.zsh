_pm() {
    local -a candidates
    local value about
    command pm completions zsh --line="${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null |
        while IFS=$'\t' read -r value about; do
            candidates+=("${${value//\\/\\\\}//:/\\:}${about:+:$about}")
        done
    _describe -V pm candidates || _files
}
compdef _pm pm
