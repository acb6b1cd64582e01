module "network" {
  source  = "registry.example/acme/network/aws"
  version = "1.0.0" # set by Towpath
  cidr    = var.cidr
}

module "database" {
  source  = "registry.example/acme/database/aws"
  version = "1.0.0"
  name    = "${var.prefix}-db"
}
