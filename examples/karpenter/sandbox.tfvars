# Nobody holds the private half of this key.
ssh_public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJme8GStyNraxXja0s3Qwl8DbzU7/BmSVNQJNPXYWQoa"
