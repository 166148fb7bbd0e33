package environ

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// alias is a module that becomes the package or module at a path.
const alias = `import importlib.util as util, os, sys
path = %+q
spec = util.spec_from_file_location(__name__, os.path.join(path, "__init__.py") if os.path.isdir(path) else path + ".py")
sys.modules[__name__] = module = util.module_from_spec(spec)
spec.loader.exec_module(module)
`

// pythonPath is the folders in which Python finds the sources. One whose folder
// has another name than it is imported by gets a module of that name in aliases.
func pythonPath(sources []source, aliases string) (folders []string, err error) {
	for _, s := range sources {
		folder := s.path
		if s.name != "" {
			var isItsName bool
			if folder, isItsName = strings.CutSuffix(s.path, filepath.FromSlash("/"+strings.ReplaceAll(s.name, ".", "/"))); !isItsName {
				folder = aliases
				file := filepath.Join(aliases, strings.ReplaceAll(s.name, ".", "/")+".py")
				if err = os.MkdirAll(filepath.Dir(file), 0o700); err == nil {
					err = os.WriteFile(file, fmt.Appendf(nil, alias, s.path), 0o600)
				}
				if err != nil {
					return nil, fmt.Errorf("leading Python to the workspace's %s: %w", s.name, err)
				}
			}
		}
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders, nil
}
