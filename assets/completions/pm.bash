# shellcheck shell=bash
_pm() {
    local line=${COMP_LINE:0:COMP_POINT} candidate
    # bash splits a word at @, = and :, and replaces only its last piece.
    local kept=${line%"$2"}
    kept=${kept##*[[:space:]\"\']}
    COMPREPLY=()
    while IFS=$'\t' read -r candidate _; do
        printf -v candidate %q "${candidate#"$kept"}"
        COMPREPLY+=("$candidate")
    done < <(command pm completions bash --line="$line" 2>/dev/null)
}
complete -o default -F _pm pm
