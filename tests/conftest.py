import os

# The tests run side by side, so LightGBM's idle threads must not spin on a core that another needs.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
