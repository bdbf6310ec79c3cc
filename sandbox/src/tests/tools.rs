//! The real `helm` and `kubectl`, on a test's cluster.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tokio::process::Command;

use super::support::{Azure, cluster, eventually};
use crate::stand_in_chart;

impl Azure {
    pub(super) async fn use_new_cluster(&self, body: Value) {
        self.make(&cluster(), body).await;
        fs::write(self.scratch.file("kubeconfig"), self.kubeconfig().await).unwrap();
    }

    pub(super) async fn install(&self, chart: &str, values: Value, flags: &str) {
        let scratch = &self.scratch;
        fs::write(scratch.file("chart.tgz"), stand_in_chart(chart, None).unwrap()).unwrap();
        fs::write(scratch.file("values.json"), values.to_string()).unwrap();
        let place = format!("-n {chart} --create-namespace");
        let command =
            format!("upgrade --install {chart} ./chart.tgz -f values.json {place} {flags}");
        self.helm(&command).await.unwrap();
    }

    pub(super) async fn shows(&self, objects: &str, text: &str) {
        let command = format!("get {objects} -o json");
        let shown = async || self.kubectl(&command).await.is_ok_and(|json| json.contains(text));
        eventually(&format!("{objects} show {text}"), shown).await;
    }

    pub(super) async fn helm(&self, arguments: &str) -> Result<String, String> {
        self.run(self.sandbox.helm(), arguments).await
    }

    pub(super) async fn kubectl(&self, arguments: &str) -> Result<String, String> {
        self.run(self.sandbox.kubectl(), arguments).await
    }

    async fn run(&self, program: &Path, arguments: &str) -> Result<String, String> {
        let home = self.scratch.file("");
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&home).env_clear();
        let output = command
            .env("KUBECONFIG", home.join("kubeconfig"))
            .env("HOME", home)
            .output()
            .await
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}
