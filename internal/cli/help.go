package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ridge/ridge/internal/present"
)

// usageColumn is where the description of a command or flag begins.
const usageColumn = 27

func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Describe a command",
		Args: func(cmd *cobra.Command, args []string) error {
			_, unknown, _ := cmd.Root().Find(args) // what it cannot find, it returns
			return unknownCommand(cmd.Root(), unknown)
		},
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			for _, sub := range cmd.Root().Commands() {
				if sub.IsAvailableCommand() {
					names = append(names, sub.Name())
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			described, _, _ := cmd.Root().Find(args)
			return described.Help()
		},
	}
}

// writeHelp describes a command, with its flags under their topics.
func writeHelp(out io.Writer, cmd *cobra.Command) error {
	var b strings.Builder
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	fmt.Fprintf(&b, "%s\n\nUsage:\n  %s\n", strings.TrimSpace(about), cmd.UseLine())
	if cmd.HasExample() {
		fmt.Fprintf(&b, "\nExamples:\n%s\n", cmd.Example)
	}
	entry := func(name, usage string) {
		b.WriteString(present.Paragraph(fmt.Sprintf("  %-*s ", usageColumn-3, name), usage))
	}
	if cmd.HasAvailableSubCommands() {
		b.WriteString("\nCommands:\n")
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			entry(sub.Name(), sub.Short)
		}
	}
	title := ""
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		topic := f.Annotations[topicKey]
		if f.Hidden || topic == nil {
			return
		}
		if topic[0] != title {
			title = topic[0]
			fmt.Fprintf(&b, "\n%s:\n", title)
		}
		name := "--" + f.Name + " " + f.Value.Type()
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		entry(name, f.Usage)
	})
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&b, "\nRun \"%s COMMAND --help\" for a command's flags and examples.\n", cmd.CommandPath())
	}
	_, err := io.WriteString(out, b.String())
	return err
}
