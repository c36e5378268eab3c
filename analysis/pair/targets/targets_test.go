package targets

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/abilsp/abilsp/analysis/source"
)

func TestRead(t *testing.T) {
	for _, test := range []struct{ file, text, want string }{
		{"Makefile", "libk.so: a.cu b.cu k.h\n\t$(NVCC) -shared -Xcompiler -fPIC -o $@ $^ -lcudart\n", "[{k [/p/a.cu /p/b.cu] false}]"},
		{"Makefile", "SRC := a.cu \\\n b.cu # c.cu\nall:\n\tnvcc -shared $(SRC) -o out/k.so\n", "[{k [/p/a.cu /p/b.cu] false}]"},
		{"Makefile", "libk.so: a.cu\n\tnvcc -shared -o $@ $< -lz\n", "[{k [/p/a.cu] true}]"},
		{"Makefile", "libk.so: a.cu\n\tnvcc -shared $(MORE) -o $@ $<\n", "[{k [/p/a.cu] true}]"},
		{"Makefile", "demo: a.cu\n\tnvcc -o $@ $<\n", "[]"},
		{"build.sh", "cd src\nnvcc -shared a.cu -o libk.so\n", "[{k [/p/a.cu] true}]"},
		{"CMakeLists.txt", "set(S a.cu)\nadd_library(k SHARED ${S})\ntarget_link_libraries(k CUDA::cudart)", "[{k [/p/a.cu] false}]"},
		{"CMakeLists.txt", "file(GLOB S *.cu)\nadd_library(k ${S})\ntarget_link_libraries(k PRIVATE base)", "[{k [/p/*.cu] true}]"},
		{"CMakeLists.txt", "add_library(k a.cu)\nset_target_properties(k PROPERTIES OUTPUT_NAME fast)", "[{fast [/p/a.cu] false}]"},
		{"setup.py", "Extension('pkg.libk', sources=['a.cu'])", "[{k [/p/a.cu] true}]"},
	} {
		if got := fmt.Sprint(Read(source.NewFile(filepath.Join("/p", test.file), test.text))); got != test.want {
			t.Errorf("%q: got %s, want %s", test.text, got, test.want)
		}
	}
}
