# A subnet, whether it is a resource or a block of its network.
- name: address_prefixes
  description: Its address ranges.
  type: list(string)
  presence: required
  path: properties.addressPrefixes
  compare: unordered
  min: 1
  single_path: properties.addressPrefix
- name: default_outbound_access_enabled
  description: Whether machines reach the internet with no gateway or load balancer.
  type: bool
  path: properties.defaultOutboundAccess
  default: true
- name: private_endpoint_network_policies
  description: Which policies apply to private endpoints.
  type: string
  path: properties.privateEndpointNetworkPolicies
  default: Disabled
  one_of: [Disabled, Enabled, NetworkSecurityGroupEnabled, RouteTableEnabled]
  compare: ignore_case
  formerly: private_endpoint_network_policies_enabled
- name: private_link_service_network_policies_enabled
  description: Whether policies apply to private link services.
  type: bool
  path: properties.privateLinkServiceNetworkPolicies
  default: true
  sent_as: { words: [Disabled, Enabled] }
  formerly: enforce_private_link_service_network_policies
- name: service_endpoints
  description: Services reached directly, such as `Microsoft.Storage`.
  type: set(string)
  path: properties.serviceEndpoints
  compare: ignore_case
  sticky: true
  sent_as: { objects: service }
- name: service_endpoint_policy_ids
  description: Policies that limit those endpoints.
  type: set(string)
  path: properties.serviceEndpointPolicies
  compare: ignore_case
  sticky: true
  sent_as: { objects: id }
- name: delegation
  description: Hands the subnet to a service.
  type: blocks
  path: properties.delegations
  sticky: true
  key: name
  fields:
    - name: name
      description: A name for the delegation.
      type: string
      presence: required
      path: name
      compare: ignore_case
    - name: service_delegation
      description: The service.
      type: block
      presence: required
      path: properties
      fields:
        - name: name
          description: Such as `Microsoft.ContainerService/managedClusters`.
          type: string
          presence: required
          path: serviceName
          compare: ignore_case
        - name: actions
          description: What it may do. Azure has the last word.
          type: set(string)
          presence: optional_computed
          path: actions
          compare: ignore_case
          follows: [name]
