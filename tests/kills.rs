//! `kill -9` among many writes to a cluster.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::support::Tenant;

const MANY: &str = r#"
resource "kubernetes_manifest" "many" {
  count = 200
  manifest = {
    apiVersion = "v1", kind = "Secret"
    metadata   = { name = "s${count.index}", labels = { batch = "many" } }
    stringData = { key = "canary" }
  }
}
"#;

#[test]
fn no_object_is_left_untracked_and_no_secret_is_shown() {
    let run = Tenant::start(MANY);
    let in_cluster = || run.kubectl("get secrets -l=batch=many -o=name").lines().count();
    let mut apply = run.hullform(&["apply", "-auto-approve"]);
    let mut apply = apply.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(apply.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.by_ref().filter(|line| line.contains(": created")).nth(40).is_some());
    apply.kill().unwrap();
    apply.wait().unwrap();
    assert!((41..200).contains(&in_cluster()), "the kill came too late");

    run.ok(&["plan", "-out=plan.out"]).says(&["a step is unfinished"]).never_says("canary");
    for private in ["plan.out", "hullform.state"] {
        assert_eq!(run.path(private).metadata().unwrap().permissions().mode() & 0o077, 0);
    }
    run.ok(&["apply", "plan.out"]);
    run.assert_converged(&[]);
    assert_eq!((in_cluster(), run.ok(&["state", "list"]).stdout.lines().count()), (200, 200));
    run.ok(&["destroy", "-auto-approve"]).never_says("canary").never_says("Y2FuYXJ5");
    assert_eq!(in_cluster(), 0);
}
