//! What the commands print, and editing the state.

use serde_json::json;

use crate::support::Folder;

#[test]
fn a_diff_shows_what_changes_and_why_it_replaces() {
    let folder = Folder::with(
        r#"
        resource "null_resource" "a" { triggers = { same = "x", size = "small" } }
        resource "terraform_data" "b" { input = { hosts = ["a", "b", "c"], script = "one\ntwo\n", text = "\u001b[2J" } }"#,
    );
    folder.apply(&[]).never_says("\u{1b}");
    folder.edit("main.tf", "small", "large");
    folder.edit("main.tf", "\"b\", \"c\"]", "\"c\", \"d\"]");
    folder.edit("main.tf", "two", "three");
    folder.ok(&["plan"]).says(&[
        r#"
  # null_resource.a must be replaced
  # because triggers cannot be changed in place
-/+ resource "null_resource" "a" {"#,
        r#"
      ~ triggers = { # forces replacement
          ~ size = "small" -> "large"
            # (1 unchanged element hidden)
        }"#,
        r#"
          ~ hosts  = [
                # (1 unchanged element hidden)
              - "b",
                # (1 unchanged element hidden)
              + "d",
            ]
          ~ script = <<-EOT
                one
              - two
              + three
            EOT"#,
        "Plan: 1 to add, 1 to change, 1 to destroy.",
    ]);
    let mut coloured = folder.hullform(&["plan"]);
    coloured.env("CLICOLOR_FORCE", "1");
    crate::support::Run::of(coloured).says(&["\u{1b}[32m+"]);

    folder.edit("main.tf", "three", " make");
    folder.apply(&[]);
    folder.edit("main.tf", " make", "\\tmake");
    folder.ok(&["plan"]).says(&["-  make", r#"+ "\tmake""#]);
}

#[test]
fn a_stored_index_that_no_count_reaches_is_planned_away() {
    let folder = Folder::with(
        r#"resource "terraform_data" "a" { count = 2 }
        output "all" { value = length(terraform_data.a) }"#,
    );
    folder.apply(&[]);
    folder.ok(&["state", "mv", "terraform_data.a[1]", "terraform_data.a[4000000000]"]);
    folder.ok(&["plan"]).says(&["1 to add, 0 to change, 1 to destroy"]);
    folder.ok(&["plan", "-refresh-only"]);
}

#[test]
fn show_json_is_terraforms_format() {
    let folder = Folder::with("module \"m\" {\n  source = \"./m\"\n  count = 1\n}");
    folder.write(
        "m/main.tf",
        "resource \"terraform_data\" \"a\" {\n  for_each = { k = 1 }\n  input = [each.value]\n}",
    );
    folder.changes(&[]);
    let plan = folder.ok(&["show", "-json", "plan.out"]).json();
    let change = &plan["resource_changes"][0];
    assert_eq!(change["address"], "module.m[0].terraform_data.a[\"k\"]");
    assert_eq!(
        [&change["module_address"], &change["index"], &change["mode"]],
        ["module.m[0]", "k", "managed"]
    );
    assert_eq!(change["change"]["before"], json!(null));
    assert_eq!(change["change"]["after"], json!({ "input": [1], "triggers_replace": null }));
    assert_eq!(
        change["change"]["after_unknown"],
        json!({ "id": true, "input": [false], "output": true })
    );
    let module = &plan["planned_values"]["root_module"]["child_modules"][0];
    assert_eq!(module["resources"][0]["values"], change["change"]["after"]);
}

#[test]
fn validate_json_gives_each_problem_its_range() {
    let folder =
        Folder::with("variable \"größe\" {}\noutput \"a\" { value = [\"é\", var.grösse] }");
    let result = folder.fails(&["validate", "-json"]).json();
    assert_eq!([&result["valid"], &result["error_count"]], [&json!(false), &json!(1)]);
    let range = &result["diagnostics"][0]["range"];
    assert_eq!(
        [&range["start"]["line"], &range["start"]["column"], &range["end"]["column"]],
        [2, 28, 38]
    );
    folder.edit("main.tf", "grösse", "größe");
    assert_eq!(folder.ok(&["validate", "-json"]).json()["valid"], true);
}

#[test]
fn state_mv_and_rm_keep_the_objects() {
    let folder =
        Folder::with("resource \"random_id\" \"old\" {\n  count = 2\n  byte_length = 8\n}");
    folder.apply(&[]);
    let hex = |address| {
        let shown = folder.ok(&["state", "show", address]).stdout;
        shown.lines().find(|line| line.contains(" hex ")).unwrap().to_owned()
    };
    let second = hex("random_id.old[1]");

    folder.ok(&["state", "mv", "-dry-run", "random_id.old", "random_id.other"]);
    folder.ok(&["state", "mv", "random_id.old", "random_id.new"]);
    folder
        .fails(&["state", "mv", "random_id.new[0]", "random_id.new[1]"])
        .says(&["already has an object"]);
    folder.fails(&["state", "mv", "random_id.new", "random_pet.new"]).says(&["not of one type"]);
    folder.edit("main.tf", "old", "new");
    folder.assert_converged(&[]);
    assert_eq!(hex("random_id.new[1]"), second);

    folder.fails(&["state", "rm", "random_id.new[0]", "random_id.absent"]);
    folder.ok(&["state", "rm", "random_id.new[0]"]);
    assert_eq!(folder.ok(&["state", "list"]).stdout, "random_id.new[1]\n");
    assert_eq!(folder.changes(&[]), ["random_id.new[0]: create"]);
}

#[test]
fn variables_follow_terraforms_precedence() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let declared =
        names.map(|name| format!("variable \"{name}\" {{ default = \"default\" }}\n")).concat();
    let mut folder = Folder::with(&format!(
        "{declared}output \"all\" {{ value = join(\" \", [var.{}]) }}",
        names.join(", var.")
    ));
    let assign = |from: usize, value: &str| {
        names[from..].iter().map(|name| format!("{name} = \"{value}\"\r\n")).collect::<String>()
    };
    folder.env.extend(
        ["TF_VAR_b", "TF_VAR_c", "TF_VAR_undeclared"].map(|name| (name, "environment".into())),
    );
    folder.write("terraform.tfvars", assign(2, "tfvars"));
    folder.write("a.auto.tfvars", assign(3, "auto"));
    folder.write("named.tfvars", assign(4, "file"));
    folder.apply(&["-var", "e=early", "-var-file=named.tfvars", "--var=f=flag"]);
    assert_eq!(
        folder.ok(&["output", "-raw", "all"]).stdout,
        "default environment tfvars auto file flag"
    );
}

#[test]
fn hcl_files_are_read_where_there_is_no_tf_file() {
    let folder = Folder::new();
    folder.write("main.hcl", r#"resource "terraform_data" "from_hcl" {}"#);
    folder.write(".terraform.lock.hcl", r#"provider "x/y" {}"#);
    assert_eq!(folder.changes(&[]), ["terraform_data.from_hcl: create"]);
    folder.write("main.tf", r#"resource "terraform_data" "from_tf" {}"#);
    assert_eq!(folder.changes(&[]), ["terraform_data.from_tf: create"]);
}

#[test]
fn override_files_are_merged_in_either_syntax() {
    let folder = Folder::with(
        r#"
        variable "v" {
          type    = number
          default = 1
        }
        locals {
          kept    = "kept"
          changed = "old"
        }
        resource "terraform_data" "a" {
          input = "old"
          lifecycle { prevent_destroy = true }
        }
        output "a" { value = terraform_data.a.output }"#,
    );
    folder
        .write("a_override.tf", "variable \"v\" { default = \"2\" }\nlocals { changed = \"new\" }");
    let resource = json!({ "input": ["${var.v}", "${local.kept} ${local.changed}"], "lifecycle": { "ignore_changes": ["input"] } });
    folder.write(
        "override.tf.json",
        json!({ "resource": { "terraform_data": { "a": resource } } }).to_string(),
    );
    folder.apply(&[]);
    assert_eq!(folder.ok(&["output", "-json", "a"]).json(), json!([2, "kept new"]));
    folder.assert_converged(&["-var=v=3"]);
    folder.fails(&["plan", "-destroy"]).says(&["prevent_destroy"]);

    folder.write("b_override.tf", "output \"absent\" { value = 1 }");
    folder.fails(&["validate"]).says(&["nothing to override", "b_override.tf:1:1"]);
}
