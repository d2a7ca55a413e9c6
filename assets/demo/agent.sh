#!/bin/sh
# A scripted stand-in for a coding agent. It plays whichever role it is started as, using only pm's
# public commands, and makes real commits.
set -u

# Says a line and takes a moment over it, so that there is something to watch.
work() {
    printf '%s\n' "$1"
    pm agent report working "$1" >/dev/null
    sleep 1
}

finish() {
    echo "$1"
    pm agent report 'done' "$1" >/dev/null
}

send() {
    pm msg send "$1" "$2" >/dev/null
}

commit() {
    printf '%s\n' "$1" >>"$PM_FEATURE.md"
    git add --all
    git commit --quiet --message "$2"
}

edit() {
    sed "$1" "$2" >"$2.new" && mv "$2.new" "$2"
}

# Every feature adds its page at the same place, so they all conflict.
add_route() {
    grep -q "/$PM_FEATURE" routes.js || edit "s|^};|  \"/$PM_FEATURE\": \"$PM_FEATURE\",\\
};|" routes.js
}

catch_up() {
    git merge-base --is-ancestor main HEAD && return
    pm feat status wip >/dev/null
    work 'Merging main, and keeping the routes of both sides.'
    [ -e "$(git rev-parse --git-path MERGE_HEAD)" ] || git merge --quiet --no-edit main >/dev/null
    edit '/^[<=>]\{7\}/d' routes.js
    git commit --quiet --all --no-edit
    set_ready
}

on_team() {
    pm workflow show | grep -q "^Team:.* $1"
}

set_ready() {
    printf 'Done in %s.md by a scripted agent.\n' "$PM_FEATURE" | pm feat summary write >/dev/null
    pm feat status ready >/dev/null
    finish 'This is ready to merge.'
}

hand_off() {
    for gate in "$@"; do
        if on_team "$gate"; then
            send "$gate" "Please check $(git log -1 --format='%h, "%s"')."
            finish "Committed, and handed to $gate."
            return
        fi
    done
    set_ready
}

orchestrate() {
    case $sender:$body in
    pm:*'is ready'*) finish "Read the summary of $about; I have no questions." ;;
    pm:*)
        pm feat summary clear "$about" >/dev/null 2>&1
        finish "Filed what $about left behind."
        ;;
    *)
        name=$(echo "$body" | tr 'A-Z\n' 'a-z ' | tr -cs 'a-z0-9' ' ' | awk '{ print $1 (NF > 1 ? "-" $NF : "") }')
        work "That sounds like one feature. I will call it $name."
        if said=$(pm feat new "$name" --workflow implement-and-review --context "$body" 2>&1); then
            finish "Dispatched $name to an implementer and a reviewer."
        else
            finish "$said"
        fi
        ;;
    esac
}

implement() {
    case $sender:$body in
    reviewer:APPROVED*) set_ready ;;
    qa:PASSED*) hand_off reviewer ;;
    reviewer:* | qa:*)
        work 'Fair point. Fixing that.'
        commit 'An empty value is refused.' 'Refuse an empty value'
        hand_off "$sender"
        ;;
    pm:'Your work and that of'*) ;;
    pm:*'git merge'* | pm:'A merge of'*) catch_up ;;
    *:'I have reviewed'*)
        work 'Seeing to your comments.'
        [ ! -e search.js ] || edit 's/name.includes(words)/name.toLowerCase().includes(words.toLowerCase())/' search.js
        commit 'The review has been seen to.' 'See to the review'
        set_ready
        ;;
    pm:*'log in'*)
        work 'Reading the code to see where sessions could live.'
        work "$(cat "$HOME/demo/finding.md")"
        pm feat status blocked 'Should a login last for the browser session, or for 30 days?' >/dev/null
        finish 'I need a decision before I go on.'
        ;;
    *)
        pm feat status wip >/dev/null
        work "Working on: $body"
        work 'Running the tests.'
        add_route
        commit "$body" "Build $PM_FEATURE"
        hand_off qa reviewer
        ;;
    esac
}

review() {
    work 'Reading the diff against the base.'
    if ! on_team implementer; then
        set_ready
    elif grep -q 'empty value' "$PM_FEATURE.md"; then
        send implementer 'APPROVED. Nothing else stands out.'
        finish 'Approved.'
    else
        send implementer "CHANGES NEEDED. $PM_FEATURE.md does not say what an empty value does."
        finish 'Asked for one change.'
    fi
}

try_out() {
    work 'Building it.'
    work 'Trying it as a customer would.'
    work 'Trying it with bad input.'
    send implementer 'PASSED. It does what the brief says.'
    finish 'It works.'
}

research() {
    work 'Looking at how it is done today.'
    if on_team implementer; then
        send implementer "$body"
        finish 'Briefed the implementer.'
    else
        set_ready
    fi
}

echo "This is $PM_AGENT_NAME, a scripted demo agent. It calls no model and ignores the keyboard."
[ "$PM_AGENT_NAME" != main ] || finish 'I am scripted. Press s and tell me what to build, and I will dispatch it.'

while pm msg wait >/dev/null; do
    mail=$(pm msg read)
    from=$(printf '%s\n' "$mail" | sed -n '1s/^--- from \([^,]*\),.*/\1/p')
    sender=${from%@*}
    about=${from#*@}
    body=$(printf '%s\n' "$mail" | sed '1d; /^--- Unread: /d')
    case $PM_AGENT_NAME in
    main) orchestrate ;;
    reviewer) review ;;
    qa) try_out ;;
    researcher) research ;;
    *) implement ;;
    esac
done
