package helm

import (
	"cmp"
	"reflect"
	"slices"
	"text/template/parse"
)

func (r *renderer) pipeline(s *scope, pipe *parse.PipeNode) (value any, err error) {
	if pipe == nil {
		return nil, nil
	}
	var piped []any
	for _, command := range pipe.Cmds {
		if value, err = r.command(s, command.Args, piped); err != nil {
			return nil, err
		}
		piped = []any{value}
	}
	for _, declared := range pipe.Decl {
		if v := s.find(declared.Ident[0]); pipe.IsAssign && v != nil {
			v.value = value
		} else {
			s.variables = append(s.variables, variable{declared.Ident[0], value})
		}
	}
	return value, nil
}

func (s *scope) find(name string) *variable {
	for i, v := range slices.Backward(s.variables) {
		if v.name == name {
			return &s.variables[i]
		}
	}
	return nil
}

func (r *renderer) command(s *scope, words []parse.Node, piped []any) (any, error) {
	var args []any
	for _, word := range words[1:] {
		arg, err := r.command(s, []parse.Node{word}, nil)
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	args = append(args, piped...)
	switch word := words[0].(type) {
	case *parse.IdentifierNode:
		return r.call(word.Ident, args)
	case *parse.FieldNode:
		return r.member(s.dot, word.Ident, args), nil
	case *parse.VariableNode:
		return r.member(cmp.Or(s.find(word.Ident[0]), new(variable)).value, word.Ident[1:], args), nil
	case *parse.ChainNode:
		base, err := r.command(s, []parse.Node{word.Node}, nil)
		return r.member(base, word.Field, args), err
	case *parse.PipeNode:
		return r.pipeline(s, word)
	case *parse.DotNode:
		return s.dot, nil
	case *parse.StringNode:
		return word.Text, nil
	case *parse.BoolNode:
		return word.True, nil
	case *parse.NumberNode:
		if word.IsInt {
			return int(word.Int64), nil
		}
		return word.Float64, nil
	}
	return nil, nil
}

// member follows keys, and calls a method of the built-in objects.
func (r *renderer) member(value any, names []string, args []any) any {
	for _, name := range names {
		switch v := value.(type) {
		case map[string]any:
			value = v[name]
		case chartFiles:
			return r.readFiles(v, name, args)
		case apiVersions:
			return true
		default:
			return nil
		}
	}
	return value
}

// apply calls a function with the arguments that it can take. It gives nil where Helm would stop.
func apply(function any, args []any) (result any) {
	defer func() { _ = recover() }() // sprig's functions panic on a value of the wrong type
	fn := reflect.ValueOf(function)
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		want := fn.Type().In(min(i, fn.Type().NumIn()-1))
		if fn.Type().IsVariadic() && i >= fn.Type().NumIn()-1 {
			want = want.Elem()
		}
		if in[i] = reflect.Zero(want); arg != nil {
			in[i] = reflect.ValueOf(arg).Convert(want)
		}
	}
	return fn.Call(in)[0].Interface()
}
