package interp

import (
	"go/constant"
	"go/token"
)

func not(value Value) Value {
	if truth, ok := value.(bool); ok {
		return !truth
	}
	return nil
}

func scalar(value Value) constant.Value {
	if number, ok := value.(float64); ok {
		return constant.MakeFloat64(number)
	}
	return constant.Make(value)
}

func (m *Machine) operate(op token.Token, left, right Value) Value {
	left, right = unnamed(left), unnamed(right)
	switch op {
	case token.EQL:
		return m.equal(left, right)
	case token.NEQ:
		return not(m.equal(left, right))
	}
	x, y := scalar(left), scalar(right)
	if !compatible(x, y) {
		return nil
	}
	switch op {
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return constant.Compare(x, op, y)
	case token.ADD, token.SUB, token.MUL:
		return result(constant.BinaryOp(x, op, y))
	case token.SHL:
		if bits, exact := constant.Uint64Val(constant.ToInt(y)); exact && x.Kind() == constant.Int {
			return result(constant.Shift(x, op, uint(bits)))
		}
	}
	return nil
}

func compatible(x, y constant.Value) bool {
	numeric := func(v constant.Value) bool { return v.Kind() == constant.Int || v.Kind() == constant.Float }
	return x.Kind() != constant.Unknown && (x.Kind() == y.Kind() || numeric(x) && numeric(y))
}

func result(value constant.Value) Value {
	switch value.Kind() {
	case constant.String:
		return constant.StringVal(value)
	case constant.Int:
		number, _ := constant.Int64Val(value)
		return number
	}
	number, _ := constant.Float64Val(value)
	return number
}

// equal gives true, false or unknown.
func (m *Machine) equal(left, right Value) Value {
	if left == nil || right == nil {
		return nil
	}
	if x, y := scalar(left), scalar(right); compatible(x, y) {
		return constant.Compare(x, token.EQL, y)
	}
	_, leftNil := left.(Nil)
	_, rightNil := right.(Nil)
	if leftNil || rightNil {
		return leftNil == rightNil
	}
	x, isStruct := left.(*Struct)
	y, bothStructs := right.(*Struct)
	if !isStruct || !bothStructs || x.Type != y.Type || x.opaque || y.opaque {
		return nil
	}
	var verdict Value = true
	fields, _ := x.Type.Fields()
	for _, field := range fields {
		switch m.operate(token.EQL, m.field(x, field.Name).Value, m.field(y, field.Name).Value) {
		case false:
			return false
		case nil:
			verdict = nil
		}
	}
	return verdict
}
