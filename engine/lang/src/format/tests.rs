//! `scripts/test-full fmt` compares with OpenTofu. These pin the rules, and where we differ.

#[track_caller]
fn check(written: &str, expected: &str) {
    assert_eq!(super::text(written).unwrap(), expected);
    assert_eq!(super::text(expected).unwrap(), expected, "a second run changes it");
}

#[track_caller]
fn check_value(written: &str, expected: &str) {
    check(&format!("a={written}\n"), &format!("a = {expected}\n"));
}

#[test]
fn lines_are_indented_by_those_that_open_brackets() {
    check(
        "b {\n\t\ta = f([{\nc = 1\n   }], [\n2,\n])\n   \n# why\n }\n",
        "b {\n  a = f([{\n    c = 1\n    }], [\n    2,\n  ])\n\n  # why\n}\n",
    );
}

#[test]
fn neighbours_are_aligned_by_what_a_reader_sees() {
    check(
        "a=1 # one\ne\u{301}tage=\"two\"// two\nlist=[\n]\nb=2\n",
        "a     = 1     # one\ne\u{301}tage = \"two\" // two\nlist = [\n]\nb = 2\n",
    );
}

#[test]
fn spaces_follow_the_tokens() {
    check_value("- 1 -2*- x . y [ 0 ]", "-1 - 2 * -x.y[0]");
    check_value("! p ?{ }:{b=1,c=[ ]}", "!p ? {} : { b = 1, c = [] }");
    check_value("{for k,v in[1]:k=>v ...}", "{ for k, v in [1] : k => v... }");
    check_value("provider :: p :: f ( 1e-3 , x.0.y )", "provider::p::f(1e-3, x.0.y)");
}

#[test]
fn the_text_of_templates_is_never_touched() {
    check_value(
        r#""a  =\"${ b }$${ c }%{ if d ~} # %{ endif }""#,
        r#""a  =\"${b}$${ c }%{if d~} # %{endif}""#,
    );
    check(
        "a=<<-E\n\t x  = \"${ y }E\n  E is here \\\n   E\nbb=<<E\nE\n",
        "a  = <<-E\n\t x  = \"${y}E\n  E is here \\\n   E\nbb = <<E\nE\n",
    );
}

#[test]
fn line_endings_stay_as_they_are() {
    check("b {  \r\na=<<E\r\nx\r\nE\r\n#c\r\n}", "b {\r\n  a = <<E\r\nx\r\nE\r\n  #c\r\n}");
    check("", "");
}

#[test]
fn old_spellings_are_replaced() {
    check("variable v { type = \"map\" }\n", "variable \"v\" { type = map(string) }\n");
    check("variable \"v\" { type = set }\n", "variable \"v\" { type = set(any) }\n");
    check("output \"v\" { type = \"map\" }\n", "output \"v\" { type = \"map\" }\n");
    check_value(r#""${f("${b}")}" # c"#, r#"f("${b}") # c"#);
    check_value("\"${\nb ?\nc : d\n}\"", "(b ?\nc : d)");
    for kept in [r#""${b}${c}""#, r#"["${b}"]"#, r#""${b}" == "${c}""#, r#""%{if b}%{endif}""#] {
        check_value(kept, kept);
    }
}

/// In each of these, OpenTofu drops a comment or writes what it cannot read.
#[test]
fn no_comment_or_meaning_is_lost() {
    check("b /* 1 */ c /* 2 */ \"d\" {}\n", "b /* 1 */ \"c\" /* 2 */ \"d\" {}\n");
    check_value("\"${(b)\n+ (c)}\"", "((b)\n+ (c))");
    check_value("\"${b # why\n+ c}\"", "(b # why\n+ c)");
    let refusal = super::text("a = 1 .e3\n").unwrap_err();
    assert_eq!(refusal[0].summary, "formatting would change the meaning");
}

#[test]
fn invalid_text_is_refused() {
    for text in ["a = ", "b {", "a = \"${", "a = <<E\n", "}"] {
        assert!(super::text(text).unwrap_err().has_errors(), "{text}");
    }
}

#[test]
fn a_file_with_a_backends_secret_is_not_quoted_in_errors() {
    let is_confidential = |argument: &str| {
        let text =
            format!("terraform {{\nbackend \"azurerm\" {{\n{argument} = \"unclosed\n}}\n}}\n");
        let mut sources = crate::Sources::default();
        super::file(&mut sources, "main.tf", text.as_bytes()).unwrap_err();
        sources.get(0).unwrap().confidential
    };
    assert!(is_confidential("sas_token"));
    assert!(!is_confidential("key"));
}
