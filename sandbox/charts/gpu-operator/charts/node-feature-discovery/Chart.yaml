apiVersion: v2
name: node-feature-discovery
version: 0.17.2
appVersion: v0.17.2
description: A stand-in that works only in Hullform's sandbox
