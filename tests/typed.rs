//! The typed resources, with every argument, against the published CRDs on a real API server.

use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Value as Json, json};

use crate::support::Tenant;

const CRDS: [&str; 6] = [
    "kaito-v0.12.0/workspaces.yaml",
    "karpenter-azure-v1.14.2/nodepools.yaml",
    "karpenter-azure-v1.14.2/aksnodeclasses.yaml",
    "openshift-karpenter-operator/openshiftazurenodeclasses.transcribed.yaml",
    "hypershift-3ee9615567/hostedclusters-techpreview.yaml",
    "hypershift-3ee9615567/nodepools-techpreview.yaml",
];
const RESOURCES: &str = include_str!("typed.tf");
const KARPENTER: &str = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/autoNode\
    /properties/provisionerConfig/properties/karpenter/properties";

/// The published HostedCluster predates AutoNode on Azure.
fn add_azure_auto_node(run: &Tenant) {
    let azure = json!({"type": "object", "required": ["clientID"], "properties": {"clientID": {"type": "string"}}});
    let patch = json!([
        {"op": "add", "path": format!("{KARPENTER}/platform/enum/-"), "value": "Azure"},
        {"op": "add", "path": format!("{KARPENTER}/azure"), "value": azure},
    ]);
    run.kubectl(&format!(
        "patch crd hostedclusters.hypershift.openshift.io --type=json -p={patch}"
    ));
}

#[test]
fn every_argument_is_accepted_comes_back_and_can_be_imported() {
    let data = PathBuf::from(
        env::var_os("HULLFORM_KUBERNETES_DATA").expect("HULLFORM_KUBERNETES_DATA is not set"),
    );
    let run = Tenant::start(RESOURCES);
    for crd in CRDS {
        fs::copy(data.join("crds").join(crd), run.owner.path("crd.yaml")).unwrap();
        run.kubectl("apply --server-side -f crd.yaml");
    }
    run.kubectl("wait --for=condition=Established --timeout=120s crd --all");
    run.fails(&["plan"]).says(&["hypershift_hosted_cluster.all", "AWS"]);
    add_azure_auto_node(&run);

    // No controller runs, so each object is written and then never becomes ready.
    let applied = run.fails(&["apply", "-auto-approve"]);
    let count = RESOURCES.matches("\nresource ").count();
    assert_eq!(applied.stderr.matches("error: ").count(), count, "{}", applied.stderr);
    assert_eq!(
        applied.stderr.matches(": not ready in time\n").count(),
        count,
        "{}",
        applied.stderr
    );
    run.ok(&["drift"]);

    let state = run.ok(&["show", "-json"]).json();
    let stored = state["values"]["root_module"]["resources"].as_array().unwrap();
    for kind in hullform_platforms::all().unwrap().resources {
        let values: Vec<_> =
            stored.iter().filter(|it| it["type"] == kind.name()).map(|it| &it["values"]).collect();
        let is_output =
            |name: &String| ["state", "worker_nodes", "kubeconfig_secret"].contains(&name.as_str());
        let block = kind.block();
        for name in
            block.attributes.keys().chain(block.blocks.keys()).filter(|name| !is_output(name))
        {
            let is_set = |values: &&Json| !values[name].is_null() && values[name] != json!([]);
            assert!(values.iter().any(is_set), "no {} sets {name}", kind.name());
        }
    }

    let import = |it: &Json| {
        format!(
            "import {{\n to = {}\n id = {}\n}}\n",
            it["address"].as_str().unwrap(),
            it["values"]["id"]
        )
    };
    run.write("imports.tf", stored.iter().map(import).collect::<String>());
    fs::remove_dir_all(run.path("hullform.state")).unwrap();
    run.write("main.tf", RESOURCES.replace("  timeouts { create = \"1s\" }\n", ""));
    run.ok(&["plan"]).says(&[&format!("{count} to import, 0 to add, 0 to change, 0 to destroy")]);
}
