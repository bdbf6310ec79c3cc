# What given/ makes.
cluster_id  = "/subscriptions/5a4db0c5-0000-4000-8000-000000000001/resourceGroups/migration-rg/providers/Microsoft.ContainerService/managedClusters/migration-cluster"
system_pool = "system"
user_pools  = ["user"]
workloads   = [{ name = "inflate" }]
