function __pm_candidates
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l candidates (command pm completions fish --line="$line" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path (commandline --current-token)
    end
end
complete --command pm --exclusive --keep-order --arguments '(__pm_candidates)'
