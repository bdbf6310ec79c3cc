variable "manifests_file" {
  description = "The path of a file that holds the output of `hypershift install render`."
  type        = string
}
