# Prepares a POSIX shell source for embedding.
#
# A shell spends much of a switch on reading the script, so comments, blank lines and indentation go. Each builtin
# gets a backslash, which keeps a user's alias of the same name from replacing it. This works on the text alone:
# a source has no string that spans lines, and puts comments on lines of their own.
BEGIN {
    before_command = "(^|[;&|{] |[)] |(if|then|else|while|do|!) )"
    builtins = "(\\[|:|\\.|autoload|break|builtin|command|continue|declare|echo|emulate|eval|export|local|read|return|set|unset)"
    command = before_command builtins "( |;|$)"
}

{ sub(/^ +/, "") }
/^#/ || /^$/ { next }

{
    while (match($0, command)) {
        start = RSTART
        match(substr($0, start, RLENGTH), builtins "( |;)?$")
        $0 = substr($0, 1, start + RSTART - 2) "\\" substr($0, start + RSTART - 1)
    }
    print
}
