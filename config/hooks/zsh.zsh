_cuenv_read() { IFS= \read -r -k 4096 -u 0 _key; }

autoload -Uz add-zsh-hook
add-zsh-hook precmd _cuenv_hook
add-zsh-hook chpwd _cuenv_hook
_cuenv_hook
