//! The named rules, and waiving them. None of this needs a cluster, a chart or credentials.

use std::collections::BTreeSet;

use crate::support::{Folder, clusters};

/// A resource with `@` in it, and what makes it right or wrong there. A `;` stands for a new line.
struct Case {
    rule: &'static str,
    resource: &'static str,
    right: &'static str,
    wrong: &'static str,
    /// Part of the message, or of its fix.
    says: &'static str,
}

const fn case(
    rule: &'static str,
    resource: &'static str,
    [right, wrong, says]: [&'static str; 3],
) -> Case {
    Case { rule, resource, right, wrong, says }
}

const WORKSPACE: &str = r#""kaito_workspace" "x" {; name = "a"; label_selector = { a = "b" }; @"#;
const PHI: &str =
    r#""kaito_workspace" "x" {; name = "a"; label_selector = { a = "b" }; preset = "phi-4"; @"#;
const PHI_SIZE: &str = r#""kaito_workspace" "x" {; name = "a"; label_selector = { a = "b" }; preset = "phi-4"; instance_type = "@""#;
const RAW_SIZE: &str = r#""kubernetes_manifest" "x" {; manifest = { apiVersion = "kaito.sh/v1beta1", kind = "Workspace"; metadata = { name = "a" }
  inference = { preset = { name = "llama-3.3-70b-instruct" } }; resource = { instanceType = "@" } }"#;
const TRANSFORMERS: &str = r#""kaito_workspace" "x" {; name = "a"; label_selector = { a = "b" }; preset = "phi-4"
  annotations = { "kaito.sh/runtime" = "transformers" }; instance_type = "@""#;
const SELECTING: &str =
    r#""kaito_workspace" "x" {; name = "a"; preset = "phi-4"; label_selector = { "@" = "a" }"#;
const TUNING: &str = r#""kaito_workspace" "x" {; name = "a"; label_selector = { a = "b" }
  tuning {; preset = "phi-4"; method = "qlora"; input { urls = ["https://example.com/a"] }; output {; image = "a/b:1"; @; }; }"#;
const POOL: &str = r#""karpenter_node_pool" "x" {; name = "a"; node_class = "a"; requirement {; key = "a"; operator = "Exists"; }; @"#;
const REQUIRING: &str = r#""karpenter_node_pool" "x" {; name = "a"; node_class = "a"; requirement {; key = "a"; operator = "Exists"; }; requirement {; @; }"#;
const RAW_POOL: &str =
    r#""kubectl_manifest" "x" {; yaml_body = "{kind: NodePool, metadata: {name: a}, @}""#;
const CLASS: &str = r#""karpenter_aks_node_class" "x" {; name = "a"; @"#;
const OPENSHIFT: &str = r#""openshift_azure_node_class" "x" {; name = "a"; @"#;
const OPENSHIFT_NAME: &str = r#""openshift_azure_node_class" "x" {; name = "@""#;
const WORKERS: &str = r#""hypershift_node_pool" "x" {; name = "a"; cluster_name = "a"; release_image = "a"; vm_size = "a"; subnet_id = "a"
  auto_scaling {; min = 1; max = 2; }; @"#;
const A100: &str = "Standard_NC24ads_A100_v4";

#[rustfmt::skip]
const OF_ONE_OBJECT: &[Case] = &[
    case("kaito-gpu-too-old", PHI_SIZE, [A100, "Standard_NC4as_T4_v3", "use `Standard_NV72ads_A10_v5`, which fits the model on one node"]),
    case("kaito-gpu-too-old", RAW_SIZE, [A100, "Standard_NC6s_v3", "compute capability is 7.0"]),
    case("kaito-size", PHI_SIZE, [A100, "Standard_NC24ad_A100_v4", "did you mean `Standard_NC24ads_A100_v4`?"]),
    case("kaito-size", PHI_SIZE, [A100, "standard_nc24ads_a100_v4", "write `Standard_NC24ads_A100_v4`"]),
    case("kaito-size", PHI_SIZE, [A100, "Standard_D4s_v5", "has no GPU"]),
    case("kaito-size", RAW_SIZE, [A100, "Standard_NV6ads_A10_v5", "use `Standard_NC80adis_H100_v5`"]),
    case("kaito-model", WORKSPACE, [r#"preset = "Microsoft/Phi-4""#, r#"preset = "phi-4-mini-instuct""#, "did you mean `phi-4-mini-instruct`?"]),
    case("kaito-model-fit", TRANSFORMERS, [A100, "Standard_NV36ads_A10_v5", "weights take 27 GiB"]),
    case("kaito-image-family", PHI, [r#"node_image_family = " AzureLinux""#, r#"node_image_family = "ubunto""#, "did you mean `ubuntu`?"]),
    case("kaito-workspace", PHI, ["", "inference_template = { spec = {} }", "exactly one of `inference.preset`, `inference.template`"]),
    case("kaito-workspace", PHI, [r#"adapter { name = "a" }"#, r#"adapter {; name = "a"; strength = "0.5"; }"#, "vLLM takes no adapter strength"]),
    case("kaito-workspace", SELECTING, ["team", "kaito.sh/workspace", "only KAITO's own labels"]),
    case("kaito-workspace", TUNING, [r#"image_push_secret = "push""#, "", "cannot be pushed"]),
    case("karpenter-requirement", REQUIRING, [r#"key = "b"; operator = "Exists""#, r#"key = "b"; operator = "Exist"; values = [uuid()]"#, "did you mean `Exists`?"]),
    case("karpenter-requirement", REQUIRING, [r#"key = "b"; values = ["c"]"#, r#"key = "b"; values = []"#, "`In` needs a value"]),
    case("karpenter-requirement", REQUIRING, [r#"key = "b"; operator = "Gt"; values = ["8"]"#, r#"key = "b"; operator = "Gt"; values = ["8Gi"]"#, "one whole number"]),
    case("karpenter-requirement", REQUIRING, [r#"key = "b"; values = ["c"]; min_values = 1"#, r#"key = "b"; values = ["c"]; min_values = 2"#, "more than there are"]),
    case("karpenter-requirement", REQUIRING, [r#"key = "karpenter.sh/capacity-type"; values = ["spot"]"#, r#"key = "karpenter.sh/capacity-type"; values = ["ondemand"]"#, "did you mean `on-demand`?"]),
    case("karpenter-restricted-label", REQUIRING, [r#"values = ["D"]; key = "karpenter.azure.com/sku-family""#, r#"values = ["D"]; key = "karpenter.azure.com/sku-famly""#, "did you mean `sku-family`?"]),
    case("karpenter-restricted-label", POOL, [r#"node_labels = { pool = "a" }"#, r#"node_labels = { agentpool = "a" }"#, "use a label of your own"]),
    case("karpenter-node-pool", POOL, [r#"expire_after = "1h30m""#, r#"expire_after = "30d""#, "`168h` for a week"]),
    case("karpenter-node-pool", POOL, ["replicas = 1; limits = { nodes = 2, cpu = null }", "replicas = 1; limits = { cpu = 2 }", "limit only `nodes`"]),
    case("karpenter-v1beta1", RAW_POOL, [
        "apiVersion: karpenter.sh/v1, spec: {disruption: {consolidateAfter: 0s}}",
        "apiVersion: karpenter.sh/v1beta1, spec: {disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: Never}}",
        "write `WhenEmptyOrUnderutilized` for `WhenUnderutilized`;\nmove `expireAfter` to `spec.template.spec`",
    ]),
    case("karpenter-v1beta1", RAW_POOL, [
        "apiVersion: karpenter.sh/v1, spec: {template: {spec: {nodeClassRef: {group: a, kind: b, name: c}}}}",
        "apiVersion: karpenter.sh/v1, spec: {template: {spec: {nodeClassRef: {name: c}}}}",
        "give `nodeClassRef` the `group`",
    ]),
    case("karpenter-image-family", CLASS, [r#"image_family = "AzureLinux""#, r#"image_family = "azurelinux""#, "did you mean `AzureLinux`?"]),
    case("karpenter-image-family", CLASS, [r#"fips_mode = "FIPS""#, r#"fips_mode = "FIPS"; image_family = "Ubuntu2204""#, "no FIPS image"]),
    case("karpenter-node-class", CLASS, [r#"gpu_mode = "None""#, r#"gpu_mode = "none""#, "did you mean `None`?"]),
    case("karpenter-node-class", CLASS, ["max_pods = 250", "max_pods = 251", "choose from 10 to 250"]),
    case("openshift-default-class", OPENSHIFT_NAME, ["custom", "default", "belongs to the platform"]),
    case("openshift-node-class", OPENSHIFT, ["os_disk_size_gib = 30", "os_disk_size_gib = 29", "choose from 30 to 2048"]),
    case("openshift-node-class", OPENSHIFT, ["tags = null", "tags = {}", "absent, but not empty"]),
    case("openshift-node-class", OPENSHIFT, [r#"tags = { a = "b" }"#, r#"tags = { "Karpenter.sh_a" = "b" }"#, "the platform sets this one"]),
    case("openshift-node-class", OPENSHIFT, ["tags = { for n in range(47) : n => n }", "tags = { for n in range(48) : n => n }", "keep at most 47"]),
    case("openshift-node-class", OPENSHIFT, [r#"version = "4.20.1-rc.1""#, r#"version = "4.20""#, "like `4.20.1`"]),
    case("openshift-node-class", OPENSHIFT, ["kubelet = { maxPods = 20, podsPerCore = 20 }", "kubelet = { maxPods = 20, podsPerCore = 21 }", "above `maxPods`"]),
    case("openshift-node-class", OPENSHIFT, [
        r#"kubelet = { evictionSoft = { a = "1Gi" }, evictionSoftGracePeriod = { a = "1m" }, evictionHard = { a = "500Mi" } }"#,
        r#"kubelet = { evictionSoft = { a = "1Gi" }, evictionSoftGracePeriod = { a = "1m" }, evictionHard = { a = "1500Mi" } }"#,
        "below the hard one",
    ]),
    case("hypershift-cluster", WORKERS, ["", "replicas = 1", "exclude each other"]),
];

const GUEST: &str = r#"data "kubernetes_secret" "guest" {; metadata { name = hypershift_hosted_cluster.main.kubeconfig_secret }; }
  provider "kubernetes" {; alias = "guest"; kubeconfig = data.kubernetes_secret.guest.data["kubeconfig"]; }; "#;
const NAP: &str = r#"node_provisioning_profile { mode = "Auto" }"#;

fn lines(text: &str) -> String {
    text.replace("; ", "\n")
}

/// All of `cases` in one file, in which case `n` is called `xn`.
fn configuration(cases: &[Case], filling: impl Fn(&Case) -> String) -> Folder {
    let resource = |(n, case): (usize, &Case)| {
        let body =
            case.resource.replace('@', &filling(case)).replacen("\"x\"", &format!("\"x{n}\""), 1);
        lines(&format!("resource {body}; }}; "))
    };
    Folder::with(&cases.iter().enumerate().map(resource).collect::<String>())
}

#[test]
fn each_rule_of_one_object_names_itself_its_line_and_its_fix() {
    let validate = |folder: Folder| folder.run(&["validate", "-json"]).json()["diagnostics"].take();
    assert_eq!(
        validate(configuration(OF_ONE_OBJECT, |case| case.right.to_owned())),
        serde_json::json!([])
    );

    let found = validate(configuration(OF_ONE_OBJECT, |case| case.wrong.to_owned()));
    let found = found.as_array().unwrap();
    assert_eq!(found.len(), OF_ONE_OBJECT.len(), "{found:#?}");
    for (case, problem) in OF_ONE_OBJECT.iter().zip(found) {
        let text = |field: &str| problem[field].as_str().unwrap();
        assert_eq!((text("rule"), text("severity")), (case.rule, "error"), "{problem:#}");
        assert!(
            [text("summary"), text("detail"), text("hint")].join(" ").contains(case.says),
            "{problem:#}"
        );
        let line = problem["snippet"]["code"].as_str().unwrap();
        let culprit =
            case.wrong.split("; ").filter(|part| !case.right.split("; ").any(|it| it == *part));
        let is_near = |part: &str| {
            line.contains(part) || ["image =", "auto_scaling"].iter().any(|it| line.contains(it))
        };
        assert!(culprit.clone().any(is_near), "{problem:#}");
    }
}

#[test]
fn a_rule_is_waived_by_its_name_for_one_block() {
    let old = PHI_SIZE.replace('@', "Standard_NC4as_T4_v3");
    let folder = Folder::with(&lines(&format!("{}resource {old}; #waiver; }}", stack(""))));
    folder
        .fails(&["plan", "-offline"])
        .says(&["error[kaito-gpu-too-old]", r#"waive = ["kaito-gpu-too-old"]"#]);
    folder.edit("main.tf", "#waiver", r#"lifecycle { waive = ["kaito-size"] }"#);
    folder.fails(&["plan", "-offline"]).says(&["error[kaito-gpu-too-old]"]);
    folder.edit("main.tf", "kaito-size", "kaito-gpu-to-old");
    folder.fails(&["validate"]).says(&["there is no rule", "did you mean `kaito-gpu-too-old`?"]);
    folder.edit("main.tf", "to-old", "too-old");
    folder.ok(&["plan", "-offline"]).says(&["it waives kaito-gpu-too-old"]).never_says("error");
}

#[test]
fn a_size_or_a_model_that_is_newer_than_the_tables_is_a_warning_in_the_saved_plan() {
    let new = WORKSPACE
        .replace('@', r#"preset = "acme/giant-9"; instance_type = "Standard_ND96isr_B300_v7""#);
    let folder = Folder::with(&lines(&format!("{}resource {new}; }}", stack(""))));
    let said = folder.ok(&["plan", "-offline", "-out=plan.out"]).stderr;
    assert_eq!(
        [said.matches("warning[kaito-size]").count(), said.matches("warning[kaito-model]").count()],
        [1, 1],
        "{said}"
    );
    folder.ok(&["show", "plan.out"]).says(&[
        "is newer than Hullform's tables",
        "[kaito-model]",
        "1 to unknown x",
    ]);
}

/// A cluster with `arguments`, and the providers that use it.
fn stack(arguments: &str) -> String {
    let cluster =
        clusters(&["main"]).replace("  identity {", &format!("{arguments}\n  identity {{"));
    format!(
        "{cluster}provider \"kubernetes\" {{ cluster_id = azurerm_kubernetes_cluster.main.id }}\n"
    )
}

fn release(chart: &str, values: &str) -> String {
    let name = chart.replace('-', "_");
    format!(
        r#"resource "helm_release" "{name}" {{; name = "{chart}"; repository = "https://charts.invalid"; chart = "{chart}"; values = [{{ {values} }}]; #{chart}; }}; "#
    )
}

fn pool(arguments: &str) -> String {
    format!(
        r#"resource "azurerm_kubernetes_cluster_node_pool" "gpu" {{; name = "gpu"; kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
           vm_size = "{A100}"; {arguments}; #pool; }}; "#
    )
}

fn resource(template: &str, arguments: &str) -> String {
    format!("resource {}; #resource; }}; ", template.replace('@', arguments))
}

/// Each has a rule, a configuration with `@` in it, what makes that right and wrong, the comment
/// in the block that is blamed, and part of the message.
fn of_a_whole_plan() -> Vec<(&'static str, String, [String; 2], &'static str, &'static str)> {
    let plain = stack("");
    let texts = |right: &str, wrong: &str| [right.to_owned(), wrong.to_owned()];
    let [kaito, provisioner, karpenter] =
        ["workspace", "gpu-provisioner", "karpenter"].map(|it| release(it, ""));
    let operator = |values: &str| {
        release("gpu-operator", &format!("driver = {{ enabled = false }}, {values}"))
    };
    let tolerant = r#"tolerations = [{ key = "sku", operator = "Exists" }]"#;
    let (for_operands, for_nfd) = (
        format!("daemonsets = {{ {tolerant} }}"),
        format!("node-feature-discovery = {{ worker = {{ {tolerant} }} }}"),
    );
    let both = format!("{for_operands}, {for_nfd}");
    let tainted = pool(r#"node_count = 1; node_taints = ["sku=gpu:NoSchedule"]"#);
    let gpu_pool = resource(REQUIRING, r#"key = "karpenter.azure.com/sku-family"; values = ["N"]"#);
    let phi = resource(PHI_SIZE, A100);
    let settings = r#"resource "kubernetes_config_map" "c" {; metadata { name = "c" }; data = { "inference_config.yaml" = "vllm: {max-model-len: @}" }; }; "#;
    let credential = r#"resource "azurerm_federated_identity_credential" "c" {; name = "abc"; user_assigned_identity_id = azurerm_user_assigned_identity.i.id
        issuer = "https://a.invalid"; audience = ["a"]; subject = "system:serviceaccount:default:@"; #credential; }
        resource "azurerm_user_assigned_identity" "i" {; name = "abc"; resource_group_name = "rg"; location = "eastus"; }; "#;
    let signing_in = release(
        "gpu-provisioner",
        "workloadIdentity = { clientId = azurerm_user_assigned_identity.i.client_id }",
    );
    let own_nodes = resource(PHI, "")
        + &pool(r#"node_count = 1; node_labels = { a = "b" }"#).replace(A100, "@");
    let opted_out = r#"node_labels = { "nvidia.com/gpu.deploy.operands" = "false" }"#;
    let spot = pool(r#"node_count = 1; priority = "Spot"; @"#);
    vec![
        (
            "kaito-image-family",
            plain.clone() + &release("workspace", "defaultNodeImageFamily = \"@\""),
            texts("AzureLinux", "azure-linux"),
            "workspace",
            "did you mean `azurelinux`?",
        ),
        (
            "kaito-model-fit",
            format!("{plain}{own_nodes}"),
            texts(A100, "Standard_NV36ads_A10_v5"),
            "resource",
            "needs 2 nodes",
        ),
        (
            "kaito-gpu-too-old",
            format!("{plain}{own_nodes}"),
            texts(A100, "Standard_NC4as_T4_v3"),
            "resource",
            "the T4",
        ),
        (
            "gpu-taint-not-tolerated",
            format!("{plain}{spot}{}", operator("")),
            texts(opted_out, ""),
            "pool",
            "scalesetpriority=spot",
        ),
        (
            "gpu-taint-not-tolerated",
            format!("{plain}{spot}{}", operator("")),
            texts("os_type = \"Windows\"", ""),
            "pool",
            "scalesetpriority=spot",
        ),
        (
            "gpu-driver-sources",
            format!(
                "{plain}{}{}",
                release("gpu-operator", "driver = { nvidiaDriverCRD = { enabled = @ } }"),
                pool("node_count = 1")
            ),
            texts("true", "false"),
            "pool",
            "two GPU drivers",
        ),
        (
            "two-node-provisioners",
            stack("@") + &karpenter,
            texts("", NAP),
            "karpenter",
            "beside node auto-provisioning",
        ),
        (
            "two-node-provisioners",
            stack("@") + &provisioner,
            texts("", NAP),
            "gpu-provisioner",
            "The other is azurerm_kubernetes_cluster.main",
        ),
        (
            "two-node-provisioners",
            format!("{plain}{provisioner}@"),
            texts("", &karpenter),
            "gpu-provisioner",
            "The other is helm_release.karpenter",
        ),
        (
            "two-kaitos",
            stack("oidc_issuer_enabled = true; ai_toolchain_operator_enabled = @") + &kaito,
            texts("false", "true"),
            "workspace",
            "which is KAITO",
        ),
        (
            "two-device-plugins",
            format!(
                "{plain}{}{}",
                operator(""),
                release("workspace", "nvidiaDevicePlugin = { enabled = @ }")
            ),
            texts("false", "true"),
            "workspace",
            "`nvidiaDevicePlugin.enabled`",
        ),
        (
            "two-nfds",
            format!(
                "{plain}{}{}",
                operator("devicePlugin = { enabled = false }"),
                release("workspace", "featureGates = { disableNodeAutoProvisioning = true }, @")
            ),
            texts("gpu-feature-discovery = { nfd = { enabled = false } }", ""),
            "gpu-operator",
            "installed twice",
        ),
        (
            "nap-and-autoscaler",
            stack(NAP) + &pool("@"),
            texts("node_count = 1", "auto_scaling_enabled = true; min_count = 0; max_count = 2"),
            "pool",
            "AllowClusterAutoscalerAndNAP",
        ),
        (
            "gpu-driver-sources",
            format!("{plain}{}{}", release("gpu-operator", ""), pool("node_count = 1; @")),
            texts(r#"gpu_driver = "None""#, ""),
            "gpu-operator",
            "two GPU drivers",
        ),
        (
            "gpu-driver-sources",
            format!("{plain}{}{}", operator(""), pool("node_count = 1; @")),
            texts("", r#"gpu_driver = "None""#),
            "gpu-operator",
            "no GPU driver",
        ),
        (
            "gpu-driver-sources",
            format!("{}{}{gpu_pool}{}", stack(NAP), operator(""), resource(CLASS, "@")),
            texts("", r#"gpu_mode = "None""#),
            "gpu-operator",
            "karpenter_node_pool.x would get no GPU driver",
        ),
        (
            "gpu-taint-not-tolerated",
            format!("{plain}{tainted}{}", operator("@")),
            texts(&both, &for_operands),
            "gpu-operator",
            "Node Feature Discovery does not tolerate sku=gpu:NoSchedule",
        ),
        (
            "gpu-taint-not-tolerated",
            format!("{plain}{phi}{}", operator("@")),
            texts(&both, &for_nfd),
            "gpu-operator",
            "to `daemonsets.tolerations`",
        ),
        (
            "kaito-node-source",
            format!("{plain}{phi}{}", release("workspace", "nodeProvisioner = \"@\"")),
            texts("karpenter", "byo"),
            "resource",
            "takes no instance type",
        ),
        (
            "kaito-node-source",
            format!("{plain}{}{}", resource(PHI, ""), release("workspace", "@")),
            texts("nodeProvisioner = \"byo\"", ""),
            "resource",
            "needs an instance type",
        ),
        (
            "kaito-model-fit",
            format!("{plain}{settings}{}", resource(PHI, "inference_config = \"c\"")),
            texts("16384", "16385"),
            "resource",
            "at most 16384 tokens",
        ),
        (
            "openshift-generated-class",
            format!("{plain}{}@", resource(OPENSHIFT, "")),
            texts("", &resource(CLASS, "#class")),
            "class",
            "only the platform makes",
        ),
        (
            "federated-subject",
            format!("{plain}{credential}{signing_in}"),
            texts("gpu-provisioner", "provisioner"),
            "credential",
            "default:gpu-provisioner uses this identity",
        ),
    ]
}

#[test]
fn each_rule_of_a_whole_plan_holds_offline_and_can_be_waived() {
    for (rule, text, [right, wrong], block, says) in of_a_whole_plan() {
        let with = |filling: &str| Folder::with(&lines(&text.replace('@', filling)));
        let named = format!("[{rule}]");
        with(&right).ok(&["plan", "-offline"]).never_says(&named);

        let (folder, code) = (with(&wrong), i32::from(rule != "federated-subject"));
        folder.run(&["plan", "-offline"]).exits_with(code).says(&[
            &named,
            "--> main.tf:",
            "= help:",
            says,
        ]);
        folder.edit(
            "main.tf",
            &format!("#{block}\n"),
            &format!("lifecycle {{ waive = [\"{rule}\"] }}\n"),
        );
        folder.ok(&["plan", "-offline"]).never_says(&named);
    }
}

#[test]
fn a_guest_is_known_as_one_before_it_exists() {
    let folder = Folder::example("hypershift");
    let plan = ["plan", "-offline", "-var-file=sandbox.tfvars"];
    folder
        .ok(&plan)
        .says(&["0 to 4 x Standard_D4s_v5", "prices in eastus"])
        .never_says("unknown region");
    folder.write(
        "guest.tf",
        lines(&format!("{GUEST}{}", resource(CLASS, "provider = kubernetes.guest"))),
    );
    folder.write("outputs.tf", "");
    folder.fails(&plan).says(&["error[openshift-generated-class]"]);
}

#[test]
fn every_rule_is_documented_and_tested() {
    let rows = include_str!("../docs/rules.md")
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split_once('`'));
    let documented: BTreeSet<_> = rows.map(|(name, _)| name).collect();
    let online = ["quota", "quota-headroom", "size-restricted", "abandoned-machines"];
    let cases = OF_ONE_OBJECT
        .iter()
        .map(|case| case.rule)
        .chain(of_a_whole_plan().into_iter().map(|case| case.0));
    assert_eq!(documented, cases.chain(online).collect());
    assert!(online.iter().all(|rule| include_str!("capacity.rs").contains(&format!("[{rule}]"))));
    assert!(
        hullform_platforms::all().unwrap().rule_names.iter().all(|rule| documented.contains(rule))
    );
}
