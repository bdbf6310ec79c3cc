//! Other people's files and states, and objects that exist. `scripts/test-full` has the real tools.

use std::fs;

use serde_json::{Value as Json, json};

use crate::support::{Folder, Rehearsal, clusters, holds};

fn state(resources: &[Json], outputs: &Json) -> String {
    json!({"version": 4, "terraform_version": "1.11.5", "serial": 3, "lineage": "theirs",
        "outputs": outputs, "resources": resources})
    .to_string()
}

fn resource(module: &str, type_name: &str, name: &str, instances: &Json) -> Json {
    let provider = type_name.split('_').next().unwrap();
    json!({"module": module, "mode": "managed", "type": type_name, "name": name,
        "provider": format!("provider[\"registry.opentofu.org/hashicorp/{provider}\"]"),
        "instances": instances})
}

#[test]
fn one_run_lists_every_lacking_type_with_its_way_out() {
    let folder = Folder::with(
        r#"
        terraform {
          required_version = "= 1.3.9"
          required_providers {
            azure   = { source = "hashicorp/azurerm", version = ">= 3.1, < 4.0.0" }
            azuread = { source = "hashicorp/azuread", version = "~> 2.0" }
            random  = "3.x"
          }
        }
        resource "azurerm_key_vault" "a" { name = kubernetes_deployment_v1.b.id }
        resource "kubernetes_deployment_v1" "b" {}
        data "azurerm_signalr_service" "c" {}
        resource "azuread_group" "d" {}
        resource "azurerm_resource_grop" "e" {}"#,
    );
    folder.fails(&["plan", "-offline"]).never_says("1.3.9").says(&[
        "warning: written for another version of azurerm",
        "invalid version constraint",
        "`resource \"azapi_resource\"` with `type = \"Microsoft.KeyVault/vaults@",
        "`resource \"kubernetes_manifest\"` with `apiVersion = \"apps/v1\"`",
        "`data \"azapi_resource\"`",
        "a Terraform configuration of its own",
        "did you mean `azurerm_resource_group`",
    ]);
}

#[test]
fn a_terraform_state_is_adopted_with_its_modules_and_keys() {
    let folder = Folder::with(
        r#"
        module "team" {
          source   = "./team"
          for_each = toset(["a.b", "c"])
        }
        resource "terraform_data" "broken" {}
        output "first" { value = module.team["c"].id }"#,
    );
    folder.write(
        "team/main.tf",
        "resource \"null_resource\" \"n\" { count = 1 }\noutput \"id\" { value = null_resource.n[0].id }",
    );
    let member = |key: &str| {
        let instances = json!([{"index_key": 0, "attributes": {"id": key, "triggers": {}}}]);
        resource(&format!("module.team[\"{key}\"]"), "null_resource", "n", &instances)
    };
    let objects = json!([{"status": "tainted", "attributes": {"id": "new"}},
        {"deposed": "0a1b2c3d", "attributes": {"id": "old"}}]);
    let text = state(
        &[
            member("a.b"),
            member("c"),
            resource("", "terraform_data", "broken", &objects),
            resource("", "azurerm_key_vault", "keys", &json!([{"attributes": {"id": "/x"}}])),
        ],
        &json!({"first": {"value": "c", "type": "string"}}),
    );
    folder.write("terraform.tfstate", &text);
    for command in [&["plan"][..], &["apply", "-auto-approve"]] {
        folder.fails(command).says(&["hullform state import-terraform terraform.tfstate"]);
    }
    let import = ["state", "import-terraform", "terraform.tfstate"];
    folder.ok(&[&import[..], &["-dry-run"]].concat()).says(&["Would adopt 4 of 5"]);
    folder.ok(&import).says(&[
        "Adopted 4 of 5",
        "Left out azurerm_key_vault.keys",
        "azapi_resource",
    ]);
    folder.ok(&import).says(&["Adopted 0 of 5", "the address is taken"]);
    assert_eq!(
        folder.changes(&[]),
        ["terraform_data.broken: delete, create", "terraform_data.broken: delete"]
    );
    folder.apply(&[]).never_says("Changes to outputs");
    folder.assert_converged(&[]);
    assert_eq!(fs::read_to_string(folder.path("terraform.tfstate")).unwrap(), text);

    for (text, why) in [
        ("{\"version\": 4,".to_owned(), "is not JSON"),
        (json!({"version": 3, "modules": []}).to_string(), "only format 4"),
        (json!({"encrypted_data": "AAAA"}).to_string(), "encrypted"),
        (state(&[member("c"), member("c")], &json!({})), "a second time"),
        (state(&[member("\"")], &json!({})), "no valid address"),
    ] {
        folder.write("terraform.tfstate", text);
        folder.fails(&import).says(&[why]);
    }
}

#[test]
fn no_form_of_terraforms_state_is_overlooked() {
    let lacking = resource("", "azurerm_key_vault", "keys", &json!([{"attributes": {"id": "/x"}}]));
    let whole = state(&[lacking], &json!({"first": {"value": "c", "type": "string"}}));
    let utf16 = "\u{feff}".encode_utf16().chain(whole.encode_utf16()).flat_map(u16::to_le_bytes);
    for (name, bytes, is_in_use) in [
        ("terraform.tfstate.d/prod/terraform.tfstate", whole.clone().into_bytes(), true),
        ("terraform.tfstate", whole.clone().into_bytes(), true),
        ("terraform.tfstate", whole[..40].into(), true),
        ("terraform.tfstate", utf16.collect(), true),
        ("terraform.tfstate", br#"{"version": 3, "modules": [{}]}"#.into(), true),
        ("terraform.tfstate", state(&[], &json!({})).into_bytes(), false),
        ("terraform.tfstate", Vec::new(), false),
    ] {
        let folder = Folder::with(r#"resource "terraform_data" "a" {}"#);
        folder.write(name, bytes);
        folder.run(&["state", "import-terraform", name]).never_says("Adopted 1");
        for command in [&["plan"][..], &["doctor"]] {
            assert_eq!(folder.run(command).all().contains("a second time"), is_in_use, "{name}");
        }
    }
}

#[test]
fn an_argument_that_hullform_lacks_is_no_typing_mistake() {
    let cluster = clusters(&["main"]).replace("dns_prefix", "windows_profile {}\ndns_prefix");
    let provider = r#"provider "azurerm" {
      storage_use_azuread = true
      features {
        key_vault { purge_soft_delete_on_destroy = true }
      }
    }"#;
    let run = Folder::with(&format!("{provider}\n{cluster}")).fails(&["validate"]);
    let run = run.says(&["`windows_profile` is not supported", "azapi_update_resource"]);
    assert_eq!(run.stderr.matches("error:").count(), 1, "{}", run.stderr);
}

/// One cluster serves generation, `import` and `import-terraform` in turn.
#[test]
fn what_exists_is_adopted_in_each_of_three_ways() {
    let run = Rehearsal::start(Folder::with(&clusters(&["main"])));
    run.apply(&[]);
    run.use_cluster("azurerm_kubernetes_cluster.main");
    run.write("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    run.write(
        "app/templates/a.yaml",
        include_str!("../scripts/full/adopted/chart/templates/deployment.yaml"),
    );
    run.helm(&["install", "app", "./app", "--set=size=3,db.password=hunter2-helm"]).exits_with(0);
    run.write("empty/Chart.yaml", "apiVersion: v2\nname: empty\nversion: 1.0.0\n");
    let secrets = "env[0].name=HF_TOKEN,env[0].value=hunter2-env,url=pg://u:hunter2-url@db";
    run.helm(&["install", "empty", "./empty", "--set", secrets]).exits_with(0);
    let as_terraform = json!([{"op": "replace", "path": "/metadata/managedFields/0/manager",
        "value": "terraform-provider-helm_v3.1.2"}]);
    run.kubectl(&["patch", "deploy/app", "--type=json", &format!("-p={as_terraform}")]);
    let managers = "-o=jsonpath={.metadata.managedFields[*].manager}";
    run.kubectl(&["get", "deploy/app", "--show-managed-fields", managers]).says(&["terraform-"]);
    for line in [
        "create configmap notes --from-literal=for=${x}",
        "create secret generic login --from-literal=key=hunter2-kubectl",
    ] {
        run.kubectl(&line.split(' ').collect::<Vec<_>>()).exits_with(0);
    }
    let group = format!("/subscriptions/{}/resourceGroups/rg", run.sandbox.subscription_id());
    let cluster = format!("{group}/providers/Microsoft.ContainerService/managedClusters/main");
    let provider = "provider \"kubernetes\" { cluster_id = azurerm_kubernetes_cluster.main.id }\n";
    let imports = [
        ("azurerm_resource_group.main", group.as_str()),
        ("azurerm_kubernetes_cluster.main", &cluster),
        ("helm_release.app", "default/app"),
        ("helm_release.empty", "default/empty"),
        ("kubernetes_manifest.notes", "apiVersion=v1,kind=ConfigMap,namespace=default,name=notes"),
        ("kubernetes_secret_v1.login", "default/login"),
    ];
    let blocks = imports.map(|(to, id)| format!("import {{\n  to = {to}\n  id = \"{id}\"\n}}\n"));
    run.write("new/main.tf", format!("{provider}{}", blocks.concat()));

    run.fails(&["-chdir=new", "plan"]).says(&["-generate-config-out"]);
    run.fails(&["-chdir=new", "plan", "-generate-config-out=main.tf"]).says(&["never overwritten"]);
    run.fails(&["-chdir=new", "plan", "-generate-config-out=a.hcl"]).says(&["generated.tf"]);
    let plan = run.ok(&["-chdir=new", "plan", "-generate-config-out=generated.tf"]);
    plan.says(&["6 to import, 0 to add, 0 to change, 0 to destroy"]).never_says("hunter2");
    let generated = run.path("new/generated.tf");
    for text in [
        "= azurerm_resource_group.main.name",
        "[values[0].db.password]",
        "[values[0].env, values[0].url]",
        "\"$${x}\"",
    ] {
        assert!(holds(&generated, text), "{text} in {}", fs::read_to_string(generated).unwrap());
    }
    for text in ["hunter2", "aHVudGVy", "labels = null", "kubelet_identity", "managedFields"] {
        assert!(!holds(&generated, text), "{text} in {}", fs::read_to_string(generated).unwrap());
    }

    run.write("new/main.tf", provider);
    for (address, id) in imports {
        run.ok(&["-chdir=new", "import", address, id]);
    }
    run.assert_converged(&["-chdir=new"]);
    run.fails(&["-chdir=new", "import", imports[0].0, &group]).says(&["already has an object"]);
    run.write(
        "new/twin.tf",
        "resource \"azurerm_resource_group\" \"twin\" {\nname = \"rg\"\nlocation = \"eastus\"\n}",
    );
    run.fails(&["-chdir=new", "import", "azurerm_resource_group.twin", &group])
        .says(&["as azurerm_resource_group.main"]);

    // KAITO's own Terraform files install this chart too.
    let chart = "https://charts.invalid/ragengine-0.12.0.tgz";
    run.write(
        "new/twin.tf",
        format!("resource \"helm_release\" \"rag\" {{\nname = \"rag\"\nchart = \"{chart}\"\n}}"),
    );
    run.apply(&["-chdir=new"]).says(&["ragengines.kaito.sh", "1 added, 0 changed"]);

    let release = r#"resource "helm_release" "app" {
      name  = "app"
      chart = "../app"
      set   = [{ name = "size", value = 3 }, { name = "db.password", value = "hunter2-helm" }]
    }"#;
    run.write("old/main.tf", format!("{provider}{}{release}", clusters(&["main"])));
    let one = |type_name, name, attributes: Json| {
        resource("", type_name, name, &json!([{"attributes": attributes}]))
    };
    let set = |name, value| json!({"name": name, "value": value, "type": ""});
    let resources = [
        one(
            "azurerm_resource_group",
            "main",
            json!({"id": group, "name": "rg", "managed_by": "", "tags": {}}),
        ),
        one(
            "azurerm_kubernetes_cluster",
            "main",
            json!({"id": cluster, "kube_config_raw": "a-stale-credential",
                "default_node_pool": [{"name": "system", "max_count": 0, "os_sku": ""}]}),
        ),
        one(
            "helm_release",
            "app",
            json!({"id": "app", "name": "app", "namespace": "default",
            "chart": "../app", "version": "1.0.0", "status": "deployed", "verify": false,
            "render_subchart_notes": true, "metadata": [{"version": "1.0.0", "revision": 1}],
            "set": [set("db.password", "hunter2-helm"), set("size", "3")], "values": []}),
        ),
    ];
    run.write("old/terraform.tfstate", state(&resources, &json!({})));
    run.ok(&["-chdir=old", "state", "import-terraform", "terraform.tfstate"]);
    run.ok(&["-chdir=old", "state", "pull"]).never_says("a-stale-credential");
    run.assert_converged(&["-chdir=old"]);
    run.helm(&["upgrade", "app", "./app", "--set=size=4"]).exits_with(0);
    run.run(&["-chdir=old", "drift"]).exits_with(2).says(&["revision 2 has other values"]);
    run.apply(&["-chdir=old"]);
    run.assert_converged(&["-chdir=old"]);

    run.write(
        "hook/main.tf",
        "resource \"terraform_data\" \"a\" {\n provisioner \"local-exec\" { command = \">ran\" }\n}",
    );
    run.apply(&["-chdir=hook"]).says(&["warning", "skipped in a rehearsal"]);
    assert!(!run.path("hook/ran").exists());
    run.assert_converged(&["-chdir=hook"]);
}

/// Inline blocks would lay claim to every subnet and rule, and so delete those made later.
#[test]
fn a_generated_network_leaves_its_parts_to_blocks_of_their_own() {
    let run = Rehearsal::start(Folder::with(
        r#"
        resource "azurerm_resource_group" "main" {
          name     = "rg"
          location = "eastus"
        }
        resource "azurerm_virtual_network" "main" {
          name                = "main"
          resource_group_name = azurerm_resource_group.main.name
          location            = "eastus"
          address_space       = ["10.1.0.0/16"]
          subnet {
            name             = "inner-subnet"
            address_prefixes = ["10.1.0.0/20"]
          }
        }
        resource "azurerm_network_security_group" "main" {
          name                = "main"
          resource_group_name = azurerm_resource_group.main.name
          location            = "eastus"
          security_rule {
            name                       = "inner-rule"
            priority                   = 100
            direction                  = "Inbound"
            access                     = "Allow"
            protocol                   = "Tcp"
            source_port_range          = "*"
            destination_port_range     = "443"
            source_address_prefix      = "*"
            destination_address_prefix = "*"
          }
        }"#,
    ));
    run.apply(&[]);
    let group = format!("/subscriptions/{}/resourceGroups/rg", run.sandbox.subscription_id());
    let imports = [
        ("azurerm_virtual_network", "virtualNetworks"),
        ("azurerm_network_security_group", "networkSecurityGroups"),
    ]
    .map(|(type_name, collection)| {
        let id = format!("{group}/providers/Microsoft.Network/{collection}/main");
        format!("import {{\n  to = {type_name}.main\n  id = \"{id}\"\n}}\n")
    });
    run.write("new/main.tf", imports.concat());
    run.ok(&["-chdir=new", "plan", "-generate-config-out=generated.tf"])
        .says(&["2 to import, 0 to add, 0 to change, 0 to destroy"]);
    let generated = fs::read_to_string(run.path("new/generated.tf")).unwrap();
    assert!(generated.contains("10.1.0.0/16") && !generated.contains("inner-"), "{generated}");
}

#[test]
fn an_automatic_cluster_is_adopted_despite_the_defaults_that_azapi_stores() {
    let main = r#"
        resource "azapi_resource" "group" {
          type     = "Microsoft.Resources/resourceGroups@2024-03-01"
          name     = "rg"
          location = "eastus"
        }
        resource "azapi_resource" "cluster" {
          type      = "Microsoft.ContainerService/managedClusters@2025-10-01"
          parent_id = azapi_resource.group.id
          name      = "main"
          location  = "eastus"
          identity { type = "SystemAssigned" }
          body = {
            sku        = { name = "Automatic", tier = "Standard" }
            properties = {
              agentPoolProfiles = [{ name = "system", mode = "System", count = 3, vmSize = "Standard_D4s_v5" }]
            }
          }
        }"#;
    let run = Rehearsal::start(Folder::with(main));
    run.ok(&["sandbox", "set", "-hollow-clusters=true"]);
    run.apply(&[]);

    let shown = run.ok(&["show", "-json"]).json();
    let made = shown["values"]["root_module"]["resources"].as_array().unwrap();
    let as_azapi_stores = |made: &Json| {
        let mut attributes = made["values"].clone();
        attributes["ignore_casing"] = false.into();
        attributes["schema_validation_enabled"] = true.into();
        let instances = json!([{"attributes": attributes}]);
        resource("", "azapi_resource", made["name"].as_str().unwrap(), &instances)
    };
    let resources: Vec<_> = made.iter().map(as_azapi_stores).collect();
    run.write("old/main.tf", main);
    run.write("old/terraform.tfstate", state(&resources, &json!({})));
    run.ok(&["-chdir=old", "state", "import-terraform", "terraform.tfstate"]).says(&["2 of 2"]);
    run.assert_converged(&["-chdir=old"]);
}
