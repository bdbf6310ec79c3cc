//! `local-exec` provisioners.

use std::fs;

use crate::support::Folder;

fn with_path(main: &str) -> Folder {
    let mut folder = Folder::with(main);
    folder.env.insert("PATH", "/usr/bin:/bin".into());
    folder
}

fn log(folder: &Folder) -> String {
    fs::read_to_string(folder.path("log")).unwrap_or_default()
}

#[test]
fn commands_run_after_a_create_and_before_a_delete_and_never_in_a_plan() {
    let mut folder = with_path(
        r#"
        variable "names" {
          type    = list(string)
          default = ["a"]
        }
        resource "terraform_data" "each" {
          for_each = toset(var.names)
          input    = "${each.key}; exit 9"
          provisioner "local-exec" {
            command     = "echo \"up $TEXT$HULLFORM_PASSPHRASE\" >>../log; echo to stdout; echo to stderr >&2"
            working_dir = "below"
            environment = { TEXT = self.output }
          }
          provisioner "local-exec" {
            when        = destroy
            interpreter = ["/bin/sh", "-ec"]
            command     = "echo down ${each.key} ${length(self.id)} >>log"
            quiet       = true
          }
        }
        resource "null_resource" "after" {
          depends_on = [terraform_data.each]
          provisioner "local-exec" { command = "test -n ${null_resource.after.id} && echo after >>log" }
        }"#,
    );
    folder.env.insert("HULLFORM_PASSPHRASE", "not for commands".into());
    folder.write("below/keep", "");
    folder.ok(&["plan"]).says(&["once it is created, with working_dir = \"below\""]);
    assert_eq!(log(&folder), "");
    folder.apply(&[]).says(&["\"]: $ echo", "\"]: to stdout", "\"]: to stderr"]);
    assert_eq!(log(&folder), "up a; exit 9\nafter\n");
    folder.assert_converged(&[]);

    let run = folder.apply(&["-var=names=[]"]).never_says("$ echo down");
    run.says(&["runs \"echo down a 36 >>log\" before it is deleted"]);
    assert_eq!(log(&folder), "up a; exit 9\nafter\ndown a 36\n");
}

#[test]
fn a_failed_command_taints_its_object_and_holds_up_its_delete() {
    let folder = with_path(
        r#"
        resource "terraform_data" "a" {
          provisioner "local-exec" {
            command    = "exit 3"
            on_failure = continue
          }
          provisioner "local-exec" { command = "test -e may-create" }
          provisioner "local-exec" {
            when    = destroy
            command = "echo down >>log; test -e may-delete"
          }
        }
        resource "terraform_data" "b" { input = terraform_data.a.id }"#,
    );
    folder.fails(&["apply", "-auto-approve"]).says(&[
        "exit status: 3",
        "exit status: 1",
        "untaint",
    ]);
    assert_eq!(folder.ok(&["state", "list"]).stdout, "terraform_data.a\n");
    folder.apply(&["-refresh-only"]);
    assert_eq!(
        folder.changes(&[]),
        ["terraform_data.a: delete, create", "terraform_data.b: create"]
    );
    folder.fails(&["apply", "-auto-approve"]).says(&["it is tainted"]);
    assert_eq!(log(&folder), "");

    folder.ok(&["untaint", "terraform_data.a"]);
    folder.fails(&["untaint", "terraform_data.a"]).says(&["not tainted"]);
    assert_eq!(folder.changes(&[]), ["terraform_data.b: create"]);
    folder.fails(&["destroy", "-auto-approve"]);
    assert_eq!(folder.ok(&["state", "list"]).stdout, "terraform_data.a\n");

    folder.write(
        "main.tf",
        r#"removed {
          from = terraform_data.a
          lifecycle { destroy = true }
          provisioner "local-exec" {
            when    = destroy
            command = "echo removed >>log"
          }
        }"#,
    );
    folder.apply(&[]);
    assert_eq!(
        (log(&folder).as_str(), folder.ok(&["state", "list"]).stdout.as_str()),
        ("down\nremoved\n", "")
    );
}

#[test]
fn a_command_that_a_kill_cut_short_is_run_again_on_the_same_object() {
    let folder = with_path(
        r#"resource "terraform_data" "a" {
          provisioner "local-exec" {
            command = "echo ${self.id} >>log; test -e killed || { touch killed; kill -KILL $PPID; }"
          }
        }"#,
    );
    assert_eq!(folder.run(&["apply", "-auto-approve"]).code, None);
    folder.apply(&[]).says(&["have yet to run to their end"]);
    let log = log(&folder);
    assert!(
        matches!(log.lines().collect::<Vec<_>>()[..], [first, again] if first == again),
        "{log}"
    );
    folder.assert_converged(&[]);
}

#[test]
fn the_digest_covers_commands_and_secrets_stay_out_of_sight() {
    let folder = with_path(
        r#"
        variable "token" {
          default   = "hunter2-hunter2"
          sensitive = true
        }
        resource "terraform_data" "a" {
          provisioner "local-exec" {
            command     = "echo $TOKEN | tee log | tr a-z n-za-m # ${self.id}"
            environment = { TOKEN = var.token, MODE = "reviewed" }
          }
        }"#,
    );
    folder
        .ok(&["plan", "-out=plan.out"])
        .says(&["TOKEN = (sensitive value)"])
        .never_says("hunter2");
    folder.ok(&["show", "-markdown", "plan.out"]).says(&["tee log"]).never_says("hunter2");
    let expect = format!("-expect={}", folder.ok(&["show", "-digest", "plan.out"]).stdout.trim());
    for (old, new) in [("reviewed", "swapped"), ("tee log", "tee -a log")] {
        folder.edit("main.tf", old, new);
        folder.fails(&["apply", &expect]).says(&["digest"]);
        folder.edit("main.tf", new, old);
    }
    assert_eq!(log(&folder), "");
    folder.ok(&["apply", &expect]).says(&["withheld"]).never_says("hunter2").never_says("uhagre2");
    assert_eq!(log(&folder), "hunter2-hunter2\n");
}

#[test]
fn mistakes_in_provisioners_are_found_by_validate() {
    let folder = Folder::with(
        r#"
        variable "late" {}
        resource "terraform_data" "a" {
          provisioner "remote-exec" {}
          provisioner "local-exec" {
            when    = destroy
            command = var.late
          }
          provisioner "local-exec" {
            command    = self.nothing
            on_failure = retry
          }
          provisioner "local-exec" { command = "" }
        }"#,
    );
    folder.fails(&["validate"]).reports_in_order(&[
        "`remote-exec` is not supported",
        "invalid reference from a destroy provisioner",
        "nothing",
        "write fail or continue",
        "the command is empty",
    ]);
}
