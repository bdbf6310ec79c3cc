apiVersion: v2
name: karpenter
version: 1.14.2
description: A stand-in that works only in Hullform's sandbox
