# shellcheck shell=bash
# Completes commands and their options from what --help says, so that it cannot fall behind.
_onnxsmith() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} words=
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        words=$("$program" --help | sed -n '/^COMMANDS:/,/^$/s/^  \([a-z-]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        words=$("$program" "${COMP_WORDS[@]:1:COMP_CWORD > 1}" --help 2>/dev/null | grep -o -- '--[a-z][a-z-]*')
    fi
    # shellcheck disable=SC2207 # zsh has no mapfile, and these words have no spaces
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _onnxsmith onnxsmith
