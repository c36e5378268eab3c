package abi

import (
	"cmp"
	"fmt"
)

// MayDifferOnHost reports whether t holds anything that the host pass may lay out differently from the same description.
func MayDifferOnHost(t *Type) bool { return t.Known() && shapeOf(t).unusual }

// HostDiffers says why a kernel's parameter of the type device, which the host pass lays out as host, does not arrive as
// it was sent. It gives "" if the two agree, or if either is unknown. Alignment alone does no harm, since the driver
// places each argument.
func HostDiffers(device, host *Type) string {
	if !device.Known() || !host.Known() {
		return ""
	}
	if emitted := emittedOf(device); !emitted.unsure && emitted.size != host.Size {
		if device.Size == host.Size && device.IsAggregate() {
			return fmt.Sprintf("`sizeof` gives %d in both passes, but the kernel that nvcc emits takes %d bytes", host.Size, emitted.size)
		}
		return fmt.Sprintf("`%s` has %d bytes on the host and %d on the device", device.Name, host.Size, emitted.size)
	}
	return movedMember(device, host, map[*Type]bool{})
}

func movedMember(device, host *Type, seen map[*Type]bool) string {
	device, host = elementOf(device), elementOf(host)
	if traitsOf(device).extended && host.Size > 8 {
		return "`long double` is a `double` on the device"
	}
	if isScalar(device) && isScalar(host) && !sameLeafType(device, host) {
		return "the host writes a value of another type than the device reads"
	}
	if seen[device] {
		return ""
	}
	seen[device] = true
	named := map[string]Field{}
	for _, field := range host.Fields {
		named[field.Name] = field
	}
	for i, field := range device.Fields {
		other, found := named[field.Name]
		if (!found || field.Name == "" || field.Base) && len(device.Fields) == len(host.Fields) {
			other, found = host.Fields[i], true
		} else if field.Name == "" {
			continue
		}
		if !found || field.Name == "" && field.Bits > 0 || shapeOf(field.Type).empty {
			continue
		}
		if field.Offset != other.Offset || field.BitOffset != other.BitOffset {
			return fmt.Sprintf("`%s` of `%s` is at %s on the host and at %s on the device",
				cmp.Or(field.Name, "an anonymous member"), device.Name, placeOf(other), placeOf(field))
		}
		if why := movedMember(field.Type, other.Type, seen); why != "" {
			return why
		}
	}
	return ""
}

func placeOf(field Field) string {
	if field.Bits > 0 {
		return fmt.Sprint("bit ", 8*field.Offset+field.BitOffset)
	}
	return fmt.Sprint("offset ", field.Offset)
}
