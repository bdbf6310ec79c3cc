# The outputs of given/.
management_cluster        = { name = "hypershift-management", resource_group_name = "hypershift-management-rg" }
persistent_resource_group = "os4-common"
base_domain               = "example.com"

operator_manifests = "stand-in/operator.yaml"

# Made up: a rehearsal pulls no image and signs no token.
issuer_url    = "https://issuer.invalid/autonode"
signing_key   = "not-a-real-signing-key"
pull_secret   = "{\"auths\":{\"stand-in.invalid\":{\"username\":\"nobody\",\"password\":\"not-a-real-password\"}}}"
release_image = "stand-in.invalid/openshift-release:4.22.0"
