# shellcheck shell=bash
# Judges what cuenv says of a failure. A scene is a command, as text for bash, that may use $FLAGS.

# Leaves the first finding of `cuenv COMMAND...` in FINDING, after checking its code and the exit status.
first_finding_is() {
    local answer status=0
    answer=$(cuenv "${@:2}" --json) || status=$?
    FINDING=$(jq -c '.findings[0]' <<<"$answer")
    is "$(jq -r .code <<<"$FINDING") $status" "$1 1" || { echo "$answer" >&2 && false; }
}

finds_nothing() {
    local answer status=0
    answer=$(cuenv "$@" --json) || status=$?
    is "$(jq -c .findings <<<"$answer") $status" '[] 0'
}

mentions() {
    local word
    for word; do contains "$FINDING" "$word" || return; done
}

# CODE LINE...: explains a log with these lines.
log_means() {
    printf '%s\n' "${@:2}" >log
    first_finding_is "$1" explain log
}

# SCENE CODE: the scene fails, and this is the cause.
fails_with() {
    SCENE=$1
    if FLAGS='' bash -c "$SCENE" >log 2>&1; then echo "did not fail: $SCENE" >&2 && return 1; fi
    first_finding_is "$2" explain log || { cat log >&2 && false; }
}

# The healthy twin: once cured, the scene succeeds and its output draws no finding.
succeeds() {
    "$@" >log 2>&1 || { cat log >&2 && echo "$FINDING" >&2 && return 1; }
    finds_nothing explain log
}

flags_cure_it() { FLAGS=$(jq -er '.fix.flags | join(" ")' <<<"$FINDING") && export FLAGS && succeeds bash -c "$SCENE"; }

toolkit_cures_it() {
    local toolkit
    toolkit=$(jq -er .fix.toolkit <<<"$FINDING") || { echo "no fix.toolkit in $FINDING" >&2 && return 1; }
    succeeds cuenv exec "$toolkit" -- bash -c "$SCENE"
}

# A load failure ends when the program itself is started through `cuenv exec`.
exec_cures_it() {
    is "$(jq -r '.fix.steps[] | select(.ends_failure).kind' <<<"$FINDING")" exec
    succeeds cuenv exec "$(jq -er .fix.toolkit <<<"$FINDING")" -- "$SCENE"
}

# Runs the command in the fix that sets or unsets a variable, and then the scene.
variable_cures_it() {
    succeeds bash -ec "$(jq -r .fix.text <<<"$FINDING" | grep -E '^(export|unset) ') && $SCENE"
}

# Prints a command, as make does, and runs it.
show() { echo "$*" && "$@"; }
export -f show

# FILE HEADER STATEMENT...: a program.
write_main() { printf '#include <%s>\nint main(void) { %s }\n' "$2" "${*:3}" >"$1"; }
