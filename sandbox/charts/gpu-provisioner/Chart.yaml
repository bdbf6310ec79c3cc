apiVersion: v2
name: gpu-provisioner
version: 0.4.2
description: A stand-in that works only in Hullform's sandbox
