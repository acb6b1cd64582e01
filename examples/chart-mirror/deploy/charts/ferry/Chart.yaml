apiVersion: v2
name: ferry
version: 1.0.0
