"""How joints tire, and the networks that stand in for the exact solvers.

strength       fresh joints' maximum torques, and effort as a share of them
compartments   the three-compartment controller (3CC), from effort to fatigue
endurance      time to exhaustion
networks       the ONNX networks for inverse dynamics, 3CC and forward dynamics
features       the networks' inputs, in training and in use
runtime        checks that onnxruntime can load
"""
