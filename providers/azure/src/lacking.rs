//! What to write in place of the `azurerm` types and arguments that Hullform lacks.

use hullform_model::Mode;
use hullform_model::schema::Block;

use crate::quirks::CLUSTER;

const OF_POOLS: &[&str] = &["node_network_profile"];

/// A type, the block within it if any, and the arguments of azurerm 4 that it lacks.
const ARGUMENTS: &[(&str, Option<&str>, &[&str])] = &[
    (
        CLUSTER,
        None,
        &[
            "aci_connector_linux",
            "confidential_computing",
            "edge_zone",
            "http_proxy_config",
            "key_management_service",
            "maintenance_window",
            "service_mesh_profile",
            "service_principal",
            "upgrade_override",
            "windows_profile",
        ],
    ),
    (CLUSTER, Some("default_node_pool"), OF_POOLS),
    ("azurerm_kubernetes_cluster_node_pool", None, OF_POOLS),
    ("azurerm_kubernetes_cluster_node_pool", None, &["windows_profile"]),
    ("azurerm_container_registry", None, &["encryption", "georeplications", "network_rule_set"]),
    ("azurerm_subnet", None, &["ip_address_pool", "sharing_scope"]),
    (
        "azurerm_virtual_network",
        None,
        &["ddos_protection_plan", "edge_zone", "encryption", "ip_address_pool"],
    ),
];

/// Those that often stand beside a cluster, and what Resource Manager calls them.
const RESOURCE_TYPES: &[(&str, &str)] = &[
    ("application_gateway", "Microsoft.Network/applicationGateways"),
    ("application_insights", "Microsoft.Insights/components"),
    ("application_security_group", "Microsoft.Network/applicationSecurityGroups"),
    ("bastion_host", "Microsoft.Network/bastionHosts"),
    ("cognitive_account", "Microsoft.CognitiveServices/accounts"),
    ("cognitive_deployment", "Microsoft.CognitiveServices/accounts/deployments"),
    ("dashboard_grafana", "Microsoft.Dashboard/grafana"),
    ("disk_encryption_set", "Microsoft.Compute/diskEncryptionSets"),
    ("dns_a_record", "Microsoft.Network/dnsZones/A"),
    ("dns_zone", "Microsoft.Network/dnsZones"),
    ("firewall", "Microsoft.Network/azureFirewalls"),
    ("firewall_policy", "Microsoft.Network/firewallPolicies"),
    ("key_vault", "Microsoft.KeyVault/vaults"),
    ("key_vault_key", "Microsoft.KeyVault/vaults/keys"),
    ("key_vault_secret", "Microsoft.KeyVault/vaults/secrets"),
    ("kubernetes_cluster_extension", "Microsoft.KubernetesConfiguration/extensions"),
    ("kubernetes_flux_configuration", "Microsoft.KubernetesConfiguration/fluxConfigurations"),
    ("linux_virtual_machine", "Microsoft.Compute/virtualMachines"),
    ("log_analytics_solution", "Microsoft.OperationsManagement/solutions"),
    ("log_analytics_workspace", "Microsoft.OperationalInsights/workspaces"),
    ("managed_disk", "Microsoft.Compute/disks"),
    ("management_lock", "Microsoft.Authorization/locks"),
    ("monitor_action_group", "Microsoft.Insights/actionGroups"),
    ("monitor_alert_prometheus_rule_group", "Microsoft.AlertsManagement/prometheusRuleGroups"),
    ("monitor_data_collection_endpoint", "Microsoft.Insights/dataCollectionEndpoints"),
    ("monitor_data_collection_rule", "Microsoft.Insights/dataCollectionRules"),
    (
        "monitor_data_collection_rule_association",
        "Microsoft.Insights/dataCollectionRuleAssociations",
    ),
    ("monitor_diagnostic_setting", "Microsoft.Insights/diagnosticSettings"),
    ("monitor_workspace", "Microsoft.Monitor/accounts"),
    ("nat_gateway", "Microsoft.Network/natGateways"),
    ("network_interface", "Microsoft.Network/networkInterfaces"),
    ("private_dns_a_record", "Microsoft.Network/privateDnsZones/A"),
    ("private_endpoint", "Microsoft.Network/privateEndpoints"),
    ("proximity_placement_group", "Microsoft.Compute/proximityPlacementGroups"),
    ("public_ip_prefix", "Microsoft.Network/publicIPPrefixes"),
    ("role_definition", "Microsoft.Authorization/roleDefinitions"),
    ("route", "Microsoft.Network/routeTables/routes"),
    ("route_table", "Microsoft.Network/routeTables"),
    ("storage_account", "Microsoft.Storage/storageAccounts"),
    ("storage_container", "Microsoft.Storage/storageAccounts/blobServices/containers"),
    ("storage_share", "Microsoft.Storage/storageAccounts/fileServices/shares"),
    ("virtual_network_peering", "Microsoft.Network/virtualNetworks/virtualNetworkPeerings"),
];

/// So that none of them is taken for a typing mistake.
pub(crate) fn note_arguments(type_name: &str, block: &mut Block) {
    let way_out = "set the property with an `azapi_update_resource`, or, if it is needed at \
        creation, make the object an `azapi_resource`";
    for (_, within, names) in ARGUMENTS.iter().filter(|(known, ..)| *known == type_name) {
        let holder = match within {
            Some(name) => block.blocks.get_mut(*name).map(|nested| &mut nested.block),
            None => Some(&mut *block),
        };
        if let Some(holder) = holder {
            holder.lacking.extend(names.iter().map(|name| (name.to_string(), way_out.to_owned())));
        }
    }
}

pub(crate) fn way_out(mode: Mode, type_name: &str) -> Option<String> {
    let noun = type_name.strip_prefix("azurerm_")?;
    let block = if mode == Mode::Data { "data" } else { "resource" };
    Some(match RESOURCE_TYPES.iter().find(|(known, _)| *known == noun) {
        Some((_, kind)) => {
            format!("write `{block} \"azapi_resource\"` with `type = \"{kind}@API-VERSION\"`")
        }
        None if noun.ends_with("_association") => {
            "set the property with an `azapi_update_resource`, or in an `azapi_resource`".to_owned()
        }
        None => format!("write `{block} \"azapi_resource\"`, which takes any type of Azure's"),
    })
}
