apiVersion: v2
name: stormforge-agent
version: 2.0.0
appVersion: 2.0.0
description: A stand-in that works only in Hullform's sandbox
