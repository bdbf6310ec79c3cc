//! What each command's help ends with. A test parses every line.

use clap::Command;

/// By the command's words, without `hullform`.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &[&str])] = &[
    ("", &["new kaito my-platform", "-chdir=my-platform apply -sandbox", "plan -help"]),
    ("new", &["new kaito my-platform"]),
    ("init", &["init", "init -backend-config=key=production", "init -migrate-state"]),
    ("validate", &["validate", "validate -json"]),
    ("fmt", &["fmt", "fmt -check -diff -recursive"]),
    ("plan", &["plan -sandbox", "plan -var-file=production.tfvars -out=plan.out", "plan -offline", "plan -generate-config-out=generated.tf"]),
    ("apply", &["apply -sandbox", "apply plan.out", "apply -auto-approve -deny-destroy"]),
    ("destroy", &["destroy", "destroy -target=kaito_workspace.phi"]),
    ("drift", &["drift", "drift -markdown"]),
    ("show", &["show", "show -markdown plan.out"]),
    ("output", &["output", "output -raw cluster"]),
    ("graph", &["graph -format=mermaid"]),
    ("state", &["state list", "state show kaito_workspace.phi"]),
    ("state list", &["state list", "state list module.network"]),
    ("state show", &["state show azurerm_kubernetes_cluster.main"]),
    ("state mv", &["state mv -dry-run helm_release.old helm_release.new"]),
    ("state rm", &["state rm -dry-run kaito_workspace.phi"]),
    ("state import-terraform", &["state import-terraform terraform.tfstate"]),
    ("state pull", &["state pull > backup.json"]),
    ("state push", &["state push backup.json"]),
    ("state history", &["state history"]),
    ("state restore", &["state restore 7"]),
    ("state rekey", &["state rekey", "state rekey -decrypt"]),
    ("import", &["import helm_release.kaito kaito-workspace/kaito-workspace"]),
    ("untaint", &["untaint azurerm_kubernetes_cluster.main"]),
    ("force-unlock", &["force-unlock 6f1c0de2-5b7a-4c19-9d3e-8a2f4b6c7d10"]),
    ("kubeconfig", &["kubeconfig azurerm_kubernetes_cluster.main > kubeconfig"]),
    ("sandbox", &["sandbox up", "sandbox down"]),
    ("sandbox up", &["sandbox up", "sandbox up -charts=upstream"]),
    ("sandbox env", &["sandbox env > sandbox.env"]),
    ("sandbox set", &["sandbox set -throttled=20 -quota=cores=16", "sandbox set -reset"]),
    ("sandbox show", &["sandbox show"]),
    ("sandbox down", &["sandbox down"]),
    ("doctor", &["doctor", "doctor -var-file=production.tfvars"]),
    ("completions", &["completions bash > ~/.local/share/bash-completion/completions/hullform"]),
    ("man", &["man > ~/.local/share/man/man1/hullform.1"]),
    ("version", &["version", "version -json"]),
];

/// Adds them to the command that `words` name, and to those below it.
pub(super) fn added_to(command: Command, words: &str) -> Command {
    let mut command = command.mut_subcommands(|below| {
        let words = format!("{words} {}", below.get_name());
        added_to(below, words.trim_start())
    });
    if let Some((_, examples)) = EXAMPLES.iter().find(|(name, _)| *name == words) {
        let lines: String = examples.iter().map(|line| format!("\n  hullform {line}")).collect();
        let earlier =
            command.get_after_help().map(|text| format!("{text}\n\n")).unwrap_or_default();
        command = command.after_help(format!("{earlier}Examples:{lines}"));
    }
    command
}
