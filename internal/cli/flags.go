package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// A flag is one line of help, and the value that it sets.
type flag struct {
	name  string
	value *value
	usage string
}

// A topic is some flags that help shows together.
type topic struct {
	title string
	flags []flag
}

// topicKey is the annotation that holds a flag's topic.
const topicKey = "topic"

// addTopics gives a command the topics' flags.
func addTopics(cmd *cobra.Command, topics ...topic) {
	flags := cmd.Flags()
	flags.SortFlags = false
	for _, topic := range topics {
		for _, f := range topic.flags {
			shorthand := ""
			if f.name == "output" || f.name == "quiet" {
				shorthand = f.name[:1]
			}
			added := flags.VarPF(f.value, f.name, shorthand, f.usage)
			added.Annotations = map[string][]string{topicKey: {topic.title}}
			if f.value.isSwitch {
				added.NoOptDefVal = "true"
			}
			if f.value.choices != nil {
				// This fails only for a flag that is missing or has a completion already.
				_ = cmd.RegisterFlagCompletionFunc(f.name, cobra.FixedCompletions(f.value.choices, cobra.ShellCompDirectiveNoFileComp))
			}
		}
	}
}

// arguments returns the flags that would give the topics' fields the values that they have.
func arguments(topics ...topic) (words []string) {
	for _, topic := range topics {
		for _, f := range topic.flags {
			for _, text := range f.value.texts() {
				if words = append(words, "--"+f.name); !f.value.isSwitch {
					words = append(words, text)
				}
			}
		}
	}
	return words
}

// shellWords joins words so that a POSIX shell would split them again.
func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_") != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
