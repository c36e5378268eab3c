package abi

func lowerNumba(p *Prototype, signature Signature, _ Target) {
	for i, param := range signature.Params {
		p.Params = append(p.Params, p.plainSlot(i, param.Type))
	}
	if signature.Result.Kind != Void {
		result := p.plainSlot(ResultParam, signature.Result)
		p.Result = &result
	}
}
