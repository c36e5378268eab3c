package items

import (
	"slices"
	"strings"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/rust/cargo"
)

// bindingCrates declare the CUDA driver's and runtime's own types.
var bindingCrates = []string{
	"cudarc", "cust", "cust_raw", "cuda_bindings", "cuda_core", "cuda_sys", "cuda_driver_sys", "cuda_runtime_sys", "rustacuda",
}

// DriverHandles is the driver's types for a module and a function. They keep a name, whichever bindings declare them, so
// that a kernel can be followed through them.
var DriverHandles = func() map[string]*Type {
	handles := map[string]*Type{}
	for handle, target := range map[string]string{"CUmodule": "CUmod_st", "CUfunction": "CUfunc_st"} {
		handles[target] = &Type{Kind: Named, Def: Def{Path: "cuda::" + target}}
		handles[handle] = &Type{Kind: Pointer, Mutable: true, Args: []*Type{handles[target]}}
	}
	return handles
}()

// libraryAlias resolves an alias of a published crate, or gives nil.
func (p *Program) libraryAlias(def Def) *Type {
	if alias := p.coreAlias(def); alias != nil {
		return alias
	}
	if def.Is("num_complex", "Complex32", "Complex64") || def.Is("num", "Complex32", "Complex64") {
		part := NewPrimitive("f" + strings.TrimPrefix(def.Name(), "Complex"))
		return &Type{Kind: Named, Def: Def{Path: "num_complex::Complex"}, Args: []*Type{part}}
	}
	if !slices.ContainsFunc(bindingCrates, def.In) {
		return nil
	}
	switch def.Name() {
	case "CUdeviceptr", "CUdeviceptr_v2", "CUtexObject", "CUsurfObject", "cudaTextureObject_t", "cudaSurfaceObject_t":
		return NewPrimitive("u64")
	case "CUdevice":
		return NewPrimitive("i32")
	case "CUresult", "cudaError_t", "cudaError", "cudaError_enum", "cublasStatus_t", "cudaDataType", "cudaDataType_t":
		return NewPrimitive("u32")
	case "CUstream", "CUevent", "CUcontext", "CUgraph", "CUgraphExec", "CUarray", "CUmemoryPool",
		"cudaStream_t", "cudaEvent_t", "cudaGraph_t", "cudaGraphExec_t", "cudaArray_t",
		"cublasHandle_t", "cublasLtHandle_t", "cudnnHandle_t", "cusparseHandle_t", "cusolverDnHandle_t", "curandGenerator_t", "ncclComm_t":
		return &Type{Kind: Pointer, Mutable: true, Args: []*Type{opaque()}}
	case "CUstream_st", "CUevent_st", "CUctx_st":
		return opaque()
	}
	return nil
}

// libraryLayout lays out a type of a published crate, or gives nil.
func (p *Program) libraryLayout(t *Type) *abi.Type {
	if t.Item == nil && t.In("core") {
		if layout := p.coreLayout(t); layout != nil {
			return layout
		}
	}
	name := t.String()
	switch {
	case t == DriverHandles[t.Name()]:
		return p.layout(opaque())
	case t.Is("half", "f16") || t.Is("cuda_std", "f16"):
		return floatInBits(name, 2, abi.IEEE)
	case t.Is("half", "bf16") || t.Is("cuda_std", "bf16"):
		return floatInBits(name, 2, abi.Brain)
	case t.Is("float8", "F8E4M3"):
		return floatInBits(name, 1, abi.E4M3)
	case t.Is("float8", "F8E5M2"):
		return floatInBits(name, 1, abi.E5M2)
	case t.Is("num_complex", "Complex") || t.Is("num", "Complex"):
		return vector(name, p.layout(t.arg(0)), 0, "re", "im")
	case t.Is("cust", "DevicePointer"):
		address := abi.NewInt(name, abi.PointerSize, false)
		address.Means = abi.NewPointer(name, p.pointee(t.arg(0)))
		return address
	case t.Is("cust", "UnifiedPointer") || t.Is("rustacuda", "DevicePointer", "UnifiedPointer"):
		return abi.NewPointer(name, p.pointee(t.arg(0)))
	case t.Is("cuda_device", "DisjointSlice"):
		return p.disjointSlice(t)
	case t.Item != nil:
		return nil
	case t.In("vek") && !strings.Contains(t.Path+strings.Join(t.Globs, ""), "repr_simd"):
		if fields := vekFields(t.Name()); fields != "" {
			return vector(name, p.layout(t.arg(0)), 0, strings.Split(fields, "")...)
		}
		if side, ok := strings.CutPrefix(t.Name(), "Mat"); ok && vekFields("Vec"+side) != "" {
			lanes := strings.Split(vekFields("Vec"+side), "")
			return vector(name, vector("Vec"+side, p.layout(t.arg(0)), 0, lanes...), 0, lanes...)
		}
	}
	if t.In("glam") {
		return p.glamLayout(t.Name())
	}
	return nil
}

// floatInBits is a float that its library keeps in a transparent integer.
func floatInBits(name string, size int64, format abi.FloatFormat) *abi.Type {
	layout := abi.NewInt(name, size, false)
	layout.Means = abi.NewFloat(name, size, format)
	return layout
}

// vector is a repr(C) struct whose fields have one type.
func vector(name string, element *abi.Type, align int64, names ...string) *abi.Type {
	fields := make([]abi.Field, len(names))
	for i, field := range names {
		fields[i] = abi.Field{Name: field, Type: element}
	}
	return abi.NewRustStruct(name, fields, abi.RustRepr{C: true, Align: align})
}

// disjointSlice is cuda-oxide's pointer and length. An index space whose row width is chosen at run time adds that.
func (p *Program) disjointSlice(t *Type) *abi.Type {
	fields := []abi.Field{
		{Name: "ptr", Type: p.pointerLayout("*mut "+t.arg(0).String(), t.arg(0), false)},
		{Name: "len", Type: p.primitiveLayout("usize")},
	}
	if len(t.Args) > 1 {
		switch space := t.Args[1]; {
		case space.Is("cuda_device", "Runtime2DIndex", "RuntimeRowMajorTiles"):
			switch p.hasRowWidth(t) {
			case Yes:
				fields = append(fields, abi.Field{Name: "row_width", Type: p.primitiveLayout("u32")})
			case Maybe:
				return abi.NewUnknown(t.String(), "`"+t.String()+"` has a row width only after cuda-oxide 0.2.1, and the release is not known")
			}
		case !space.Is("cuda_device", "Index1D", "Index2D", "LinearTiles", "RowMajorTiles", "WarpIndex"):
			return abi.NewUnknown(t.String(), "the index space `"+space.String()+"` is not known")
		}
	}
	return abi.NewRustParts(t.String(), fields)
}

// oxideWithoutRowWidth is the last release in which every DisjointSlice is two words.
var oxideWithoutRowWidth = abi.Version{0, 2, 1}

// hasRowWidth tells whether the project's cuda-oxide keeps the width of a row in the slice.
func (p *Program) hasRowWidth(slice *Type) Truth {
	if slice.Item != nil { // its source is at hand
		return truth(slice.Item.Code().Uses("space:"))
	}
	named, isNamed := p.Settings.Named(abi.CudaOxide)
	switch release := cargo.OxideReleaseOf(p.Files, p.first); {
	case isNamed && (named.Version != oxideWithoutRowWidth || !release.Git): // later checkouts have that number too
		return truth(oxideWithoutRowWidth.Before(named.Version))
	case isNamed:
	case release.Head || oxideWithoutRowWidth.Before(release.Version):
		return Yes
	case release.Exact || release.Version != abi.Version{} && release.Version.Before(oxideWithoutRowWidth):
		return No
	}
	return Maybe
}

// vekFields names the fields of one of vek's vectors, each by a letter.
func vekFields(name string) string {
	return map[string]string{
		"Vec2": "xy", "Vec3": "xyz", "Vec4": "xyzw", "Quaternion": "xyzw", "Extent2": "wh", "Extent3": "whd",
		"Rgb": "rgb", "Rgba": "rgba", "Uv": "uv", "Uvw": "uvw",
	}[name]
}

// glamLayout lays out glam's vectors, quaternions and matrices, or gives nil.
func (p *Program) glamLayout(name string) *abi.Type {
	cuda, scalarMath := p.glamFeatures()
	// The types that are vector registers on a host. Without those, only the `cuda` feature is known to align them.
	simd := slices.Contains([]string{"Vec3A", "Vec4", "Quat", "Mat2", "Mat3A", "Mat4"}, name)
	if simd && scalarMath {
		return abi.NewUnknown(name, "glam's `scalar-math` feature changes the alignment of `"+name+"`")
	}
	columns := func(column string, count int) *abi.Type {
		return vector(name, p.glamLayout(column), 0, []string{"x_axis", "y_axis", "z_axis", "w_axis"}[:count]...)
	}
	switch name {
	case "Vec3A":
		return vector(name, p.primitiveLayout("f32"), 16, "x", "y", "z")
	case "Quat", "Vec4":
		return vector(name, p.primitiveLayout("f32"), 16, "x", "y", "z", "w")
	case "Mat2":
		return vector(name, p.glamLayout("Vec2"), 16, "x_axis", "y_axis")
	case "Mat3", "Mat3A", "DMat3":
		return columns(strings.Replace(name, "Mat", "Vec", 1), 3)
	case "Mat4":
		return columns("Vec4", 4)
	}
	prefix, lanes, _ := strings.Cut(name, "Vec")
	scalar := map[string]string{
		"": "f32", "D": "f64", "I": "i32", "U": "u32", "I8": "i8", "U8": "u8", "I16": "i16", "U16": "u16", "I64": "i64", "U64": "u64", "USize": "usize",
	}[prefix]
	if scalar == "" || lanes != "2" && lanes != "3" && lanes != "4" {
		return nil
	}
	element, count, align := p.primitiveLayout(scalar), int64(lanes[0]-'0'), int64(0)
	if cuda != No && count != 3 {
		if cuda == Maybe {
			return abi.NewUnknown(name, "glam's `cuda` feature aligns `"+name+"`, and the project's files do not decide it")
		}
		align = min(element.Size*count, 16)
	}
	return vector(name, element, align, []string{"x", "y", "z", "w"}[:count]...)
}

// glamFeatures tells which of the features that change layouts the build turns on.
func (p *Program) glamFeatures() (cuda Truth, scalarMath bool) {
	cuda = max(truth(p.Target.Toolchain.Family == abi.RustCUDA), p.feature("glam", "cuda"))
	packages := []*cargo.Crate{p.first}
	for _, dependency := range p.first.Dependencies {
		if dependency.Folder != "" && !dependency.ForBuild {
			packages = append(packages, cargo.At(p.Files, dependency.Folder))
		}
	}
	for _, pkg := range packages {
		if pkg == nil {
			continue
		}
		// Rust-CUDA's crates ask for it, though cust does so only through features of its own.
		cust, usesCust := pkg.Uses("cust")
		_, usesStd := pkg.Uses("cuda_std")
		asks := usesCust && (!cust.NoDefaults || slices.Contains(cust.Features, "impl_glam"))
		cuda = max(cuda, truth(usesStd || asks), min(Maybe, truth(usesCust)))
	}
	return cuda, p.feature("glam", "scalar-math") != No
}
