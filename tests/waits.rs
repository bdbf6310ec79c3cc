//! The `wait` block of a manifest.

use crate::support::Tenant;

const APP: &str = r#"
resource "kubernetes_manifest" "app" {
  manifest = {
    apiVersion = "apps/v1", kind = "Deployment", metadata = { name = "app" }
    spec = {
      selector = { matchLabels = { app = "app" } }
      template = {
        metadata = { labels = { app = "app" } }
        spec     = { nodeSelector = { agentpool = "absent" }, containers = [{ name = "app", image = "one" }] }
      }
    }
  }
  wait {
    rollout = true
    fields  = { "status.readyReplicas" = "^2$" }
    condition { type = "Available" }
  }
  timeouts {
    create = "4s"
    update = "4s"
  }
}
"#;

#[test]
fn a_wait_gives_its_reason_and_is_taken_up_again() {
    let run = Tenant::start(APP);
    run.fails(&["apply", "-auto-approve"]).says(&[
        "not ready in time",
        "pod app-",
        "Unschedulable",
    ]);
    run.ok(&["plan"]).says(&["because it has never become ready"]);

    run.edit("main.tf", "absent", "system");
    run.fails(&["apply", "-auto-approve"]).says(&["not ready in time"]);
    run.kubectl("rollout status deployment app");
    run.fails(&["apply", "-auto-approve"]).says(&["status.readyReplicas does not match"]);

    run.edit("main.tf", "^2$", "^1$");
    run.apply(&[]);
    run.assert_converged(&[]);
}
