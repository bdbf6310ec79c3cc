//! What to write in place of the `azurerm` types that Hullform lacks.

use hullform_model::Mode;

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
