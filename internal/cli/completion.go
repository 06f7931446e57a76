package cli

import (
	"github.com/spf13/cobra"

	"github.com/ridge/ridge/internal/spec"
)

func (s *session) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh, fish or powershell",
		Example: `  source <(ridge completion bash)
  ridge completion zsh > "${fpath[1]}/_ridge"
  ridge completion fish > ~/.config/fish/completions/ridge.fish`,
		Args:      expectedArguments,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(s.stdout, true)
			case "zsh":
				return root.GenZshCompletion(s.stdout)
			case "fish":
				return root.GenFishCompletion(s.stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(s.stdout)
			}
			return spec.Errorf("there is no completion for %q; use bash, zsh, fish or powershell", args[0])
		},
	}
}
