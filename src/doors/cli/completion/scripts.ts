/**
 * Each script asks the program whenever Tab is pressed, so a saved one never goes stale. It gets a
 * line for each candidate, with a tab before the description; given none, it offers files.
 */
export const scripts = {
  bash: `_countersign() {
  local candidate description
  COMPREPLY=()
  while IFS=$'\\t' read -r candidate description; do
    COMPREPLY+=("$candidate")
  done < <(countersign completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _countersign countersign`,

  zsh: `#compdef countersign
_countersign() {
  local -a candidates
  local candidate description
  countersign completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null |
    while IFS=$'\\t' read -r candidate description; do
      candidates+=("$candidate\${description:+:$description}")
    done
  if (( $#candidates )); then _describe countersign candidates; else _files; fi
}
if [[ $funcstack[1] == _countersign ]]; then _countersign; else compdef _countersign countersign; fi`,

  fish: `function __countersign_candidates
    set -l typed (commandline -ct)
    set -l words (commandline -opc) "$typed"
    set -l candidates (countersign completion fish -- $words[2..-1] 2>/dev/null)
    if set -q candidates[1]
        printf '%s\\n' $candidates
    else
        __fish_complete_path "$typed"
    end
end
complete -c countersign -f -a '(__countersign_candidates)'`,
};

export type Shell = keyof typeof scripts;
