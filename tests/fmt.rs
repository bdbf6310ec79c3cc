//! `fmt` as a command. Its rules are tested in `engine/lang`.

use std::fs::{self, File};

use crate::support::{Folder, Run};

const UNTIDY: &str = "locals {\na=1 # one\n}\n";
const TIDY: &str = "locals {\n  a = 1 # one\n}\n";

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn it_rewrites_only_the_files_that_are_ours() {
    let folder = Folder::with(UNTIDY);
    let others = [
        "notes.txt",
        "terragrunt.hcl",
        "images/a.pkr.hcl",
        ".hidden.tf",
        ".hullform/modules/m/main.tf",
    ];
    for name in
        others.iter().chain(&["a.tfvars", "part/main.tf", "plain/main.hcl", "plain/part/main.hcl"])
    {
        folder.write(name, UNTIDY);
    }
    assert_eq!(folder.ok(&["fmt"]).stdout, "a.tfvars\nmain.tf\n");
    assert_eq!([read(&folder, "main.tf"), read(&folder, "part/main.tf")], [TIDY, UNTIDY]);
    assert_eq!(folder.ok(&["fmt", "-recursive"]).stdout, "part/main.tf\n");
    let in_hcl = folder.ok(&["fmt", "-recursive", "plain"]);
    assert_eq!(in_hcl.stdout, "plain/main.hcl\nplain/part/main.hcl\n");
    assert_eq!(others.map(|name| read(&folder, name)), [UNTIDY; 5]);
    assert_eq!(folder.ok(&["fmt", "-check", "-recursive"]).all(), "");
}

#[test]
fn it_can_look_without_writing() {
    let folder = Folder::with(UNTIDY);
    let diff = "main.tf\n--- old/main.tf\n+++ new/main.tf\n@@ -1,3 +1,3 @@\n \
                locals {\n-a=1 # one\n+  a = 1 # one\n }\n";
    assert_eq!(folder.run(&["fmt", "-check", "-diff"]).exits_with(3).stdout, diff);
    assert_eq!(folder.run(&["fmt", "-check=true", "-list=false"]).exits_with(3).stdout, "");
    assert_eq!(folder.ok(&["fmt", "-write=false", "main.tf"]).stdout, "main.tf\n");
    assert_eq!(folder.ok(&["fmt", "-write=false", "-list=false"]).stdout, TIDY);
    let piped = |arguments| {
        let mut command = folder.hullform(arguments);
        command.stdin(File::open(folder.path("main.tf")).unwrap());
        Run::of(command)
    };
    assert_eq!(piped(&["fmt", "-"]).exits_with(0).stdout, TIDY);
    assert_eq!(piped(&["fmt", "-check", "-"]).exits_with(3).stdout, "");
    assert_eq!(read(&folder, "main.tf"), UNTIDY);
}

#[test]
fn a_broken_file_is_left_alone_and_the_rest_are_formatted() {
    let folder = Folder::with(UNTIDY);
    folder.write("broken.tf", "a=1\nb = = 2\n");
    folder.write("secret.tfvars", "password = \"hunter2\" oops\n");
    folder.write("main.tf.json", "{}");
    let run = folder.run(&["fmt"]).exits_with(2);
    run.says(&["broken.tf:2", "secret.tfvars:1"]).never_says("hunter2");
    assert_eq!([read(&folder, "broken.tf"), read(&folder, "main.tf")], ["a=1\nb = = 2\n", TIDY]);
    let run = folder.run(&["fmt", "missing", "main.tf.json"]).exits_with(2);
    run.says(&["cannot read missing", "cannot format main.tf.json"]);
}

#[test]
fn the_examples_are_formatted() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");
    Folder::new().ok(&["fmt", "-check", "-diff", "-recursive", examples]);
}
