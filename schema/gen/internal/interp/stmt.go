package interp

import (
	"go/ast"
	"go/token"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
)

// exit says how a statement ended: token.RETURN, token.BREAK, token.CONTINUE or onward.
type exit = token.Token

const onward = token.ILLEGAL

// maxRounds cuts off a loop that waits for something that the machine does not model.
const maxRounds = 1000

func (s *scope) block(statements []ast.Stmt) exit {
	for _, statement := range statements {
		if how := s.run(statement); how != onward {
			return how
		}
	}
	return onward
}

func (s *scope) run(statement ast.Stmt) exit {
	switch statement := statement.(type) {
	case *ast.BlockStmt:
		return s.inner().block(statement.List)
	case *ast.IfStmt:
		return s.inner().branch(statement)
	case *ast.SwitchStmt:
		return s.inner().choose(statement)
	case *ast.RangeStmt:
		return s.iterate(statement)
	case *ast.ForStmt:
		return s.inner().loop(statement)
	case *ast.BranchStmt:
		return statement.Tok
	case *ast.ReturnStmt:
		for i, value := range s.values(statement.Results) {
			if i < len(s.frame.results) {
				s.store(s.frame.results[i], value)
			}
		}
		return token.RETURN
	case *ast.ExprStmt:
		s.eval(statement.X)
	case *ast.AssignStmt:
		s.assign(statement)
	case *ast.IncDecStmt:
		step := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[statement.Tok]
		cell := s.place(statement.X)
		s.store(cell, s.operate(step, cell.Value, int64(1)))
	case *ast.DeclStmt:
		s.declareAll(statement.Decl.(*ast.GenDecl))
	case *ast.DeferStmt:
		s.frame.deferred = append(s.frame.deferred, s.prepare(statement.Call))
	}
	return onward
}

func (s *scope) declareAll(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		spec, ok := spec.(*ast.ValueSpec)
		if !ok {
			continue
		}
		t, values := typ{s.file, spec.Type}, s.values(spec.Values)
		for i, name := range spec.Names {
			if i < len(values) {
				s.declare(name.Name, t, values[i])
			} else {
				s.declare(name.Name, t, s.zero(t))
			}
		}
	}
}

func (s *scope) assign(statement *ast.AssignStmt) {
	var values []Value
	if lookup, ok := statement.Rhs[0].(*ast.IndexExpr); ok && len(statement.Lhs) > len(statement.Rhs) {
		cell, found := s.index(lookup)
		values = []Value{cell.Value, found}
	} else {
		values = s.values(statement.Rhs)
	}
	for i, target := range statement.Lhs {
		var value Value
		if i < len(values) {
			value = values[i]
		}
		switch name := gosrc.BaseName(target); {
		case statement.Tok == token.DEFINE && s.names[name] == nil:
			s.declare(name, typ{}, value)
		case statement.Tok == token.DEFINE || statement.Tok == token.ASSIGN:
			s.store(s.target(target), value)
		default: // go/token lists += and the like in the order of their operators
			cell := s.target(target)
			s.store(cell, s.operate(statement.Tok-token.ADD_ASSIGN+token.ADD, cell.Value, value))
		}
	}
}

// target is like place, but for the left side of an assignment: it adds the entry to a map that lacks it.
func (s *scope) target(expr ast.Expr) *Cell {
	if entry, ok := expr.(*ast.IndexExpr); ok {
		table, isMap := Plain(s.eval(entry.X)).(*Map)
		if key, known := Plain(s.eval(entry.Index)).(string); isMap && known && table.Entries[key] == nil {
			table.Entries[key] = &Cell{s.zero(table.elem), table.elem}
		}
	}
	return s.place(expr)
}

func (s *scope) branch(statement *ast.IfStmt) exit {
	s.run(statement.Init)
	taken, known := Plain(s.eval(statement.Cond)).(bool)
	if !known {
		s.Guesses++
		taken = !bailsOut(statement.Body)
	}
	if taken {
		return s.run(statement.Body)
	}
	return s.run(statement.Else)
}

func bailsOut(body *ast.BlockStmt) bool {
	for _, statement := range body.List {
		switch statement.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			return true
		}
	}
	return false
}

func (s *scope) choose(statement *ast.SwitchStmt) exit {
	s.run(statement.Init)
	var tag Value = true
	if statement.Tag != nil {
		tag = s.eval(statement.Tag)
	}
	if how := s.block(s.chosen(tag, statement.Body.List)); how != token.BREAK && how != token.FALLTHROUGH {
		return how
	}
	return onward
}

func (s *scope) chosen(tag Value, clauses []ast.Stmt) (fallback []ast.Stmt) {
	for _, clause := range clauses {
		clause := clause.(*ast.CaseClause)
		if clause.List == nil {
			fallback = clause.Body
		}
		for _, candidate := range clause.List {
			switch s.operate(token.EQL, tag, s.eval(candidate)) {
			case true:
				return clause.Body
			case nil:
				s.Guesses++
			}
		}
	}
	return fallback
}

func (s *scope) iterate(statement *ast.RangeStmt) exit {
	var rounds [][2]Value
	switch source := Plain(s.eval(statement.X)).(type) {
	case *List:
		for i, item := range source.Items {
			rounds = append(rounds, [2]Value{int64(i), item.Value})
		}
	case *Map:
		for _, key := range source.Keys() {
			rounds = append(rounds, [2]Value{key, source.Entries[key].Value})
		}
	case nil:
		s.Guesses++
	}
	for _, round := range rounds {
		body := s.inner()
		body.declare(gosrc.BaseName(statement.Key), typ{}, round[0])
		body.declare(gosrc.BaseName(statement.Value), typ{}, round[1])
		if how, done := loopExit(body.run(statement.Body)); done {
			return how
		}
	}
	return onward
}

func (s *scope) loop(statement *ast.ForStmt) exit {
	s.run(statement.Init)
	for range maxRounds {
		again, known := Plain(s.eval(statement.Cond)).(bool)
		if !known {
			s.Guesses++
		}
		if !again {
			break
		}
		if how, done := loopExit(s.run(statement.Body)); done {
			return how
		}
		s.run(statement.Post)
	}
	return onward
}

// loopExit says whether a round ends its loop, and how the loop then ends.
func loopExit(round exit) (exit, bool) {
	if round == token.RETURN {
		return round, true
	}
	return onward, round == token.BREAK
}
