package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// release is set by the linker for a release: -X github.com/ridge/ridge/internal/cli.release=1.2.3.
var release string

// version returns the release, or else the version of the module that was built.
func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return strings.Trim(strings.TrimPrefix(info.Main.Version, "v"), "()")
	}
	return release
}

func (s *session) versionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  expectedArguments,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			return s.conclude(nil, func(out io.Writer) error {
				return json.NewEncoder(out).Encode(map[string]string{"version": version(), "go": runtime.Version(), "platform": platform})
			}, func() string {
				return fmt.Sprintf("ridge %s (%s, %s)\n", version(), runtime.Version(), platform)
			})
		},
	}
	addTopics(cmd, topic{"Output", []flag{s.jsonFlag()}})
	return cmd
}
