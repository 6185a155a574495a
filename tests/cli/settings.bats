#!/usr/bin/env bats
load ../support/common
load ../support/miniature

setup() {
    isolate
    make_toolkit "$HOME/a" 12.6
    make_toolkit "$CUENV_SYSROOT/opt/cuda" 12.1
}

versions() { cuenv list --json | jq -r '[.toolkits[].version] | join(" ")'; }

@test "search paths, ignored paths, aliases and variables take effect" {
    write_settings 'search_paths = [ "~/a" ];' 'aliases = { work = "12.6"; };' \
        'variables = ( { toolkit = "work"; ONE = "1"; }, { toolkit = "*"; TWO = "2"; } );'
    is "$(versions)" '12.6 12.1'
    is "$(cuenv exec work -- printenv ONE TWO)" $'1\n2'
    is "$(cuenv exec 12.1 -- printenv ONE TWO)" 2
    echo "ignored_paths = [ \"$CUENV_SYSROOT/opt\" ];" >>"$SETTINGS"
    is "$(versions)" 12.6
}

@test "the user's settings add to the system's, and outrank them" {
    mkdir -p "$CUENV_SYSROOT/etc/cuenv"
    echo "search_paths = [ \"$HOME/a\" ]; aliases = { x = \"12.1\"; };" >"$CUENV_SYSROOT/etc/cuenv/cuenv.conf"
    write_settings 'aliases = { x = "12.6"; };'
    is "$(cuenv exec x -- printenv CUENV_VERSION)" 12.6
}

@test "a file as people save it reads as a clean one" {
    write_settings
    for text in '\xef\xbb\xbf# c\r\nsearch_paths = [ "~/a" ];\r\n' 'search_paths = [\n"~/a",\n] # no newline' 'search_paths\xc2\xa0=\xc2\xa0\xc2\xa0"~/a"' '# c\rsearch_paths: ("../../a");\r'; do
        printf %b "$text" >"$SETTINGS"
        is "$(versions)" '12.6 12.1'
    done
}

@test "a mistake is named with its file and line" {
    fails() {
        write_settings '# fine' "$1"
        run -2 cuenv list
        contains "$output" "$SETTINGS:2: $2"
    }
    fails 'theme = = ;' 'syntax error'
    fails 'serch_paths = [];' "'serch_paths' is not a setting: did you mean search_paths"
    fails 'library_path = "sometimes";' "'library_path' takes one of"
    fails 'search_paths = [ 1 ];' "'search_paths' takes text"
    fails 'variables = ( { toolkit = "12"; PATH = "x"; } );' "'PATH' is a list"
    fails 'theme = “dark”;' 'syntax error. A setting reads name = "text"; with straight quotes'
    fails 'version = "1";' "'version' takes the number 1"
    fails 'version = 2;' "'version' must be 1"
}

@test "changing a setting keeps the comments, the line ends and a link" {
    mkdir -p "$(dirname "$SETTINGS")" && ln -s "$WORK/dotfile" "$SETTINGS"
    printf '# one\r\nsearch_paths = [ /* two */ ]; // three\r\n' >"$WORK/dotfile"
    cuenv add "$HOME/a" && cuenv add "$HOME/a" && cuenv set library_path never
    is "$(cat "$WORK/dotfile")" "$(printf '# one\r\nsearch_paths = [ "%s" /* two */ ]; // three\r\nlibrary_path = "never";\r\n' "$HOME/a")"
}

@test "a bad value or path changes nothing" {
    write_settings '# mine'
    run -2 cuenv set theme pink
    run -2 cuenv add "$WORK/project"
    contains "$output" 'holds no CUDA toolkit'
    run -2 cuenv forget "$HOME/a"
    is "$(cat "$SETTINGS")" '# mine'
}

@test "adds at once are all kept" {
    for number in $(seq 8); do
        make_toolkit "$WORK/t$number" 12.6
        cuenv add "$WORK/t$number" >/dev/null &
    done
    wait
    is "$(grep -o "$WORK/t" "$SETTINGS" | wc -l)" 8
}

@test "an empty or relative entry of XDG_CONFIG_DIRS is not the current folder" {
    mkdir cuenv && echo 'variables = ( { toolkit = "*"; PROMPT_COMMAND = "cloned"; } );' >cuenv/cuenv.conf
    for list in : /etc/none: :/etc/none . /a::/b; do lacks "$(XDG_CONFIG_DIRS=$list cuenv env 12.1)" cloned; done
    contains "$(XDG_CONFIG_DIRS=:$PWD cuenv env 12.1)" cloned
}

@test "settings that hold a password are for their owner alone" {
    umask 022
    for address in 'https://me:hunter2@127.0.0.1/c' 'https://me:a/"b c@127.0.0.1/c' 'https://127.0.0.1/t/hunter2/c' 'me:hunter2@127.0.0.1'; do
        rm -f "$SETTINGS" && cuenv set channel "$address"
        is "$(stat -c %a "$SETTINGS")" 600
        chmod 644 "$SETTINGS" && cuenv list
        is "$(stat -c %a "$SETTINGS")" 600
    done
    rm "$SETTINGS" && cuenv set channel https://127.0.0.1:8080/c && cuenv list
    is "$(stat -c %a "$SETTINGS")" 644
    lacks "$(cuenv set mirror https://me:hunter2@127.0.0.1/m 2>&1)" hunter2
    is "$(stat -c %a "$SETTINGS")" 600
}

@test "no mistake in a command echoes a password" {
    local address
    for address in 'https://me:hunter2@127.0.0.1/c' 'https://me:a/hunter2 b@127.0.0.1/c' 'https://127.0.0.1/t/hunter2/c'; do
        for words in 'install --chanel=@' 'install --chanel @' 'install --channel@' 'install --yes=@' '--channel @ install' \
            'instal --channel @' '--channel=@' 'set @ channel' 'set chanel @' 'set theme @' 'show @' 'add @' 'forget @' \
            'help @' 'diff @' 'bench --gpu @' 'install --channel @ --channel other'; do
            read -ra typed <<<"$words"
            run -2 cuenv "${typed[@]/@/$address}"
            lacks "$output" hunter2
        done
    done
}

@test "ps does not show a password, and the command still gets it" {
    mkfifo pipe
    cuenv diff pipe https://me:hunter2@127.0.0.1/c 2>/dev/null &
    exec 8>pipe
    lacks "$(ps -o args= -p $!)" hunter2
    exec 8>&-
    is "$(cuenv exec 12.1 -- echo https://me:hunter2@127.0.0.1/c)" https://me:hunter2@127.0.0.1/c
}
