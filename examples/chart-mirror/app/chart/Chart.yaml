apiVersion: v2
name: ferry
version: 1.1.0
