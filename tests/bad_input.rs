//! Every mistake gets a place and a hint, all in one run, and nothing is written.

use crate::support::Folder;

#[track_caller]
fn refused(folder: &Folder, texts: &[&str]) -> String {
    let run = folder.fails(&["apply", "-auto-approve"]).says(texts);
    assert_eq!(run.stdout, "");
    assert!(!folder.path("hullform.state").exists());
    run.stderr
}

#[test]
fn one_run_reports_every_kind_of_mistake() {
    let folder = Folder::with(
        r#"variable "needed" {}

resource "azurerm_resource_group" "a" {
  name     = "rg"
  location = ["eastus"]
  tag      = {}
}

locals {
  x = local.y
  y = local.x
}

output "broken" {
  value = 1 +
}

provider "kubernetes" {
  cluster_id = azurerm_resource_group.a.id
}

resource "helm_release" "r" {
  name  = "r"
  chart = "./chart"
}
"#,
    );
    let errors = refused(
        &folder,
        &[
            "no value for required variable `needed`",
            "main.tf:1:1",
            "-var needed=VALUE",
            "main.tf:3:1",
            "subscription",
            "invalid value for `location`",
            "5 |   location = [\"eastus\"]",
            "expected string, found tuple",
            "main.tf:6:3",
            "did you mean `tags`?",
            "local.x → local.y → local.x",
            "invalid syntax",
            "main.tf:15:",
            "main.tf:22:1",
            "helm",
        ],
    );
    let count =
        |start: &str| errors.lines().filter(|line| line.trim_start().starts_with(start)).count();
    assert_eq!([count("error"), count("-->"), count("= help")], [7; 3], "{errors}");
}

#[test]
fn a_value_that_is_wrong_only_with_these_variables_is_found_with_the_rest() {
    let folder = Folder::with(
        r#"
        variable "size" {
          default = 0
          validation {
            condition     = var.size > 0
            error_message = "The size must be positive."
          }
        }
        resource "terraform_data" "a" { input = terraform_data.bee.id }
        resource "terraform_data" "be" { input = uper("x") }
        resource "terraform_dta" "c" {}"#,
    );
    refused(
        &folder,
        &[
            "The size must be positive.",
            "did you mean `terraform_data.be`?",
            "`upper`?",
            "`terraform_data`?",
        ],
    );
}

#[test]
fn what_is_absent_says_so() {
    for (text, message) in [
        ("terraform {\n  backend \"s3\" {}\n}", "the backend `s3` is not supported"),
        (
            "resource \"terraform_data\" \"a\" {\n  provisioner \"file\" {}\n}",
            "provisioner `file` is not supported",
        ),
        ("ephemeral \"a\" \"b\" {}", "`ephemeral` is not supported"),
        ("module \"m\" { source = \"Azure/aks/azurerm\" }", "not from registries"),
        (
            "output \"a\" { value = provider::x::y() }",
            "no provider-defined function `provider::x::y`",
        ),
        ("provider \"aws\" {}", "no provider `aws`"),
    ] {
        refused(&Folder::with(text), &[message, "main.tf:"]);
    }
}

#[test]
fn what_would_exhaust_the_machine_is_refused() {
    let aliases: String =
        (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\\n", n - 1)).collect();
    let doubling: String =
        (1..64).map(|n| format!("v{n} = [local.v{0}, local.v{0}]\n", n - 1)).collect();
    let deepening: String = (1..5000).map(|n| format!("v{n} = [local.v{}]\n", n - 1)).collect();
    let loops =
        "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c if false]]]";
    for (text, message) in [
        ("resource \"terraform_data\" \"a\" { count = 1e9 }".to_owned(), "too many instances"),
        ("module \"m\" { source = \"./\" }".to_owned(), "module calls itself"),
        (format!("locals {{ a = yamldecode(\"a0: &a0 x\\n{aliases}\") }}"), "`yamldecode` failed"),
        (format!("locals {{ a = {} }}", "[".repeat(100_000)), "may nest"),
        (format!("locals {{ a = 1{} }}", "+1".repeat(100_000)), "invalid syntax"),
        (format!("locals {{ a = [1]{} }}", "[*]".repeat(100_000)), "invalid syntax"),
        (format!("locals {{\nv0 = 1\n{doubling}}}"), "value too large"),
        (format!("locals {{\nv0 = 1\n{deepening}}}"), "value too large"),
        (format!("locals {{ a = {loops} }}"), "too many iterations"),
    ] {
        refused(&Folder::with(&text), &[message]);
    }
}

#[test]
fn utf_16_is_refused_by_name() {
    let utf16: Vec<u8> = "\u{feff}a = 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for name in ["other.tf", "terraform.tfvars", "other.tf.json"] {
        let folder = Folder::with("variable \"a\" {}");
        folder.write(name, &utf16);
        refused(&folder, &[&format!("{name} is UTF-16")]);
    }
}

#[test]
fn a_secret_is_not_quoted_by_an_error() {
    let folder = Folder::with(
        r#"
        variable "secret" { sensitive = true }
        variable "count_of" {
          type      = number
          sensitive = true
        }
        locals {
          a = tonumber(var.secret)
          b = { x = 1 }[var.secret]
          c = { for s in [var.secret, var.secret] : s => 1 }
          d = regex("^x", var.secret)
          e = file(var.secret)
          f = templatestring(local.g, { x = 1 })
          g = "$${${var.secret}}"
        }"#,
    );
    folder.write("terraform.tfvars", "secret = \"canary\"\ncount_of = \"canary\"\n");
    assert!(!refused(&folder, &["terraform.tfvars:2:12", "main.tf:13:"]).contains("canary"));
}

#[test]
fn old_line_ends_and_odd_spaces_are_named_and_a_decomposed_accent_is_fine() {
    refused(
        &Folder::with("# A comment\rlocals {}\r"),
        &["a carriage return alone", "main.tf:1:12"],
    );
    refused(&Folder::with("locals {\n\u{a0}a = 1\n}"), &["an ordinary space", "main.tf:2:1"]);
    let accented = "variable \"e\u{301}\" { default = 7 }\noutput \"o\" { value = var.e\u{301} }";
    Folder::with(accented).apply(&[]).says(&["o = 7"]);
}

#[test]
fn wrong_usage_exits_with_1() {
    let folder = Folder::with(r#"resource "terraform_data" "a" {}"#);
    folder.fails(&["plan", "-no-such-flag"]);
    folder.fails(&["plan", "-target=not an address"]).says(&["is not a valid address"]);
    folder.fails(&["plan", "-var=oops"]).says(&["NAME=VALUE"]);
    folder.fails(&["-chdir=absent", "plan"]).says(&["cannot change to absent"]);
    folder.fails(&["apply"]).says(&["-auto-approve"]);
    folder.fails(&["apply", "main.tf"]).says(&["not a Hullform plan"]);
    folder.fails(&["new", "kaito", "."]).says(&["not empty"]);
    folder.fails(&["new", "absent", "x"]).says(&["kaito"]);
    assert!(!folder.path("hullform.state").exists());
}
