package tree

import "strings"

var (
	// A line break after one of these ends the statement.
	restrictedWords = setOf("return throw break continue")
	// A line break after one of these, or before one of the next, may count, so it is kept.
	modifierWords = setOf("abstract accessor as asserts async await case class const declare default delete enum export extends from function get global " +
		"implements import in infer instanceof interface is keyof let module namespace new of out override private protected public readonly " +
		"satisfies set static type typeof unique using var void yield")
	infixWords = setOf("as assert from implements is of satisfies with")
	// A line break before one of these, or after one of the next, never counts.
	joiningWords = setOf("in instanceof extends else catch finally")
	bodyWords    = setOf("else do try finally")
	// These may start a statement, or go on with the one before.
	eitherWay        = setOf("( [ { ++ -- ! ~ < * + - @ #")
	beforeJavaScript = setOf("= += => : , ( [ return")
	statementStarts  = setOf("{ function class let async")
	beforeObject     = setOf("= ( [ , ? || && ?? ... return default")
)

// javaScriptStatements ends each statement with one semicolon where that is sure, and keeps the line breaks of which it is not.
func javaScriptStatements(ts tokens) tokens {
	ts = ts.separated(func(i int) string { return javaScriptBreak(ts, i) })
	return ts.without(func(i int) bool {
		next := ts.text(i + 1)
		return ts[i].text == ";" && (i == 0 || next == "" || next == "}" || next == "else")
	})
}

func javaScriptBreak(ts tokens, i int) string {
	last, next := ts[i-1].text, ts[i].text
	startsValue := ts.isWord(i) || next[0] == '"'
	isPostfix := (last == "++" || last == "--") && !ts[i-1].breaks && ts.endsValue(i-2) && !ts.endsHeader(i-2) && ts.text(i-2) != "}" &&
		!ts.isOneOf(i-2, restrictedWords) && !ts.isOneOf(i-2, modifierWords) && !ts.isOneOf(i-2, bodyWords)
	switch {
	case next == ";" || next == "," || closers[next] || joiningWords[next]:
		return ""
	case last == "}" && startsValue && !infixWords[next]:
		return ";"
	case !ts[i].breaks || ts.endsHeader(i-1) || ts.isOneOf(i-1, bodyWords):
		return ""
	case ts.isOneOf(i-1, restrictedWords):
		return ";"
	case ts.isOneOf(i-1, modifierWords) && ts.text(i-2) != "as", last == "!" || last == ">":
		return "\n"
	case !ts.endsValue(i-1) && !isPostfix:
		return ""
	case startsValue && !infixWords[next]:
		return ";"
	case startsValue || eitherWay[next] || next[0] == '`' || next[0] == '/':
		return "\n"
	}
	return ""
}

// withoutTypeImports drops what TypeScript erases: "import type" statements, and "type" names within other imports.
func withoutTypeImports(ts tokens) tokens {
	end := 0
	return ts.without(func(i int) bool {
		if i >= end {
			end = typeImportEnd(ts, i)
		}
		return i < end
	})
}

// typeImportEnd returns the place after an import of types that starts at i, or else i.
func typeImportEnd(ts tokens, i int) int {
	if open := ts[i].within; open >= 0 {
		isName := ts.text(open-1) == "import" && ts[open].text == "{" && (i == open+1 || ts.text(i-1) == ",") && ts[i].text == "type" && ts.isWord(i+1)
		if isName && ts.text(i+2) == "," {
			return i + 3
		} else if isName && ts.text(i+2) == "}" {
			return i + 2
		}
		return i
	}
	if ts[i].text != "import" || ts.text(i+1) != "type" || i > 0 && ts.text(i-1) != ";" {
		return i
	}
	from := ts.after(i + 2)
	if ts.text(i+2) == "*" {
		from += 2
	}
	if ts.text(from) != "from" || !ts.isString(from+1) || ts.text(from+2) != ";" && from+2 != len(ts) {
		return i
	}
	return from + 3
}

// withoutTypeDeclarations drops TypeScript's interfaces and type aliases at the top level, where their end is sure.
func withoutTypeDeclarations(ts tokens) (kept tokens) {
	for from, to := range ts.parts(0, len(ts), ";") {
		word := from
		if ts.text(word) == "export" {
			word++
		}
		isInterface := ts.text(word) == "interface" && ts.after(ts.find(word, to, "{")) == to
		isAlias := ts.text(word) == "type" && (ts.text(word+2) == "=" || ts.text(word+2) == "<")
		isNamed := ts.isWord(word+1) && !infixWords[ts.text(word+1)] && !joiningWords[ts.text(word+1)]
		if !isInterface && !isAlias || !isNamed || mayEndEarlier(ts, from, to) {
			kept = append(append(kept, ts[from:to]...), mark(";"))
		}
	}
	return kept
}

var beforeMoreType, moreType = setOf("= | & < ,"), setOf("| & ? : >")

// mayEndEarlier reports whether a line break within a declaration of a type may start another statement.
func mayEndEarlier(ts tokens, from, to int) bool {
	for i := from + 1; i < to; i = ts.after(i) {
		if ts[i].text == "\n" || ts[i].breaks && !beforeMoreType[ts[i-1].text] && !moreType[ts[i].text] {
			return true
		}
	}
	return false
}

// withoutEmptyArguments drops the parentheses of "new A()" at the end of a value.
func withoutEmptyArguments(ts tokens) tokens {
	return ts.without(func(i int) bool {
		if ts[i].text == ")" {
			i--
		}
		return ts.text(i) == "(" && ts.text(i+1) == ")" && ts.isWord(i-1) && ts.text(i-2) == "new" && ts.text(i-3) != "new" && endsJavaScriptValue(ts.text(i+2))
	})
}

func endsJavaScriptValue(next string) bool {
	return next == "" || next == ";" || next == "," || closers[next]
}

var (
	tighterThanOr = setOf("&& . ! === !== == != ( [")
	looseWords    = setOf("yield as satisfies")
)

// isOperandOfOr reports whether all that some parentheses hold binds more tightly than ||.
func isOperandOfOr(ts tokens, open int) bool {
	for i := open + 1; i < ts[open].partner; i = ts.after(i) {
		if text := ts[i].text; !tighterThanOr[text] && !ts.isWord(i) && !ts.isString(i) || looseWords[text] || statementStarts[text] {
			return false
		}
	}
	return true
}

// wrapsJavaScript matches parentheses around the one parameter of an arrow, an operand of ||, or the whole of a value.
func wrapsJavaScript(ts tokens, open int) bool {
	last, next := ts.text(open-1), ts.text(ts[open].partner+1)
	if next == "=>" {
		return ts[open].partner == open+2 && ts.isWord(open+1)
	}
	if last == "||" || next == "||" {
		return (last == "||" || ts.isOneOf(open-1, beforeJavaScript)) && (next == "||" || endsJavaScriptValue(next)) && isOperandOfOr(ts, open)
	}
	// Without them, TypeScript may read (a < b), (c > (d)) as a call of a.
	if (last == "," || next == ",") && ts.has(open, "<", ">") {
		return false
	}
	return ts.isOneOf(open-1, beforeJavaScript) && endsJavaScriptValue(next) && !ts.has(open, ",", ";", "\n") &&
		(last != "=>" && last != ":" || !statementStarts[ts.text(open+1)])
}

// withBareKeys drops the quotes of an object's key that needs none.
func withBareKeys(ts tokens) tokens {
	isObject := make([]bool, len(ts))
	for i, t := range ts {
		inObject := t.within >= 0 && isObject[t.within]
		switch last := ts.text(i - 1); {
		case t.text == "{":
			isObject[i] = beforeObject[last] || last == ":" && inObject
		case inObject && t.text[0] == '"' && ts.text(i+1) == ":" && (last == "," || i == t.within+1):
			if name := strings.Trim(t.text, `"`); name != "" && name[0] > '9' && isWordByte(name[0]) && runSize(name, isWordByte) == len(name) {
				ts[i].text, ts[i].kind = name, codeToken
			}
		}
	}
	return ts
}
