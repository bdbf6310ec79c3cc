description: A container registry.
id: /subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/providers/Microsoft.ContainerRegistry/registries/{name}
api_version: "2025-04-01"
timeout_minutes: 30
lock: id
lookup: [name, resource_group_name]
patch: true
retired:
  retention_policy: write `retention_policy_in_days`
  trust_policy: write `trust_policy_enabled`

fields:
  - name: name
    description: 5 to 50 letters and digits, unique in all of Azure.
    type: string
    presence: required
    change: replace
    compare: ignore_case
    pattern: '[A-Za-z0-9]{5,50}'
  - name: resource_group_name
    description: The resource group that holds it.
    type: string
    presence: required
    change: replace
    compare: ignore_case
  - include: regional
  - name: sku
    description: The pricing tier.
    type: string
    presence: required
    path: sku.name
    one_of: [Basic, Standard, Premium]
    compare: ignore_case
  - name: admin_enabled
    description: Whether it has an administrator's password.
    type: bool
    path: properties.adminUserEnabled
    default: false
  - name: anonymous_pull_enabled
    description: Whether anyone can pull.
    type: bool
    path: properties.anonymousPullEnabled
    sticky: true
    default: false
  - name: data_endpoint_enabled
    description: Whether layers come from host names of its own.
    type: bool
    path: properties.dataEndpointEnabled
    sticky: true
    default: false
  - name: public_network_access_enabled
    description: Whether it can be reached from the internet.
    type: bool
    path: properties.publicNetworkAccess
    sticky: true
    default: true
    sent_as: { words: [Disabled, Enabled] }
  - name: network_rule_bypass_option
    description: Whether Azure's services pass its firewall.
    type: string
    path: properties.networkRuleBypassOptions
    sticky: true
    default: AzureServices
    one_of: [AzureServices, 'None']
    compare: ignore_case
  - name: zone_redundancy_enabled
    description: Whether it spans availability zones.
    type: bool
    path: properties.zoneRedundancy
    change: replace
    sticky: true
    default: false
    sent_as: { words: [Disabled, Enabled] }
  - name: export_policy_enabled
    description: Whether artifacts can be copied out.
    type: bool
    path: properties.policies.exportPolicy.status
    sticky: true
    default: true
    sent_as: { words: [disabled, enabled] }
  - name: quarantine_policy_enabled
    description: Whether new images are held until they are scanned.
    type: bool
    path: properties.policies.quarantinePolicy.status
    sticky: true
    default: false
    sent_as: { words: [disabled, enabled] }
  - name: trust_policy_enabled
    description: Whether content trust is on.
    type: bool
    path: properties.policies.trustPolicy.status
    sticky: true
    default: false
    sent_as: { words: [disabled, enabled] }
  - name: retention_policy_in_days
    description: How long untagged manifests are kept.
    type: integer
    path: properties.policies.retentionPolicy.days
    sticky: true
    min: 0
    max: 365
  - include: identity
  - name: login_server
    description: Its host name.
    type: string
    presence: computed
    path: properties.loginServer
  - name: data_endpoint_host_names
    description: The host names for layers.
    type: set(string)
    presence: computed
    path: properties.dataEndpointHostNames
    follows: [data_endpoint_enabled]
  - name: admin_username
    description: The administrator's name.
    type: string
    presence: computed
    path: adminUsername
    compare: ignore_case
    follows: [admin_enabled]
  - name: admin_password
    description: The administrator's password.
    type: string
    presence: computed
    sensitive: true
    transient: true
