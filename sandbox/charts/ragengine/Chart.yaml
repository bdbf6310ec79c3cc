apiVersion: v2
name: ragengine
version: 0.12.0
description: A stand-in that works only in Hullform's sandbox
