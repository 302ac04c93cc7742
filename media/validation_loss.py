"""Training loss keeps falling with the degree; validation loss turns back up."""

import matplotlib.pyplot as plt
from samples import average_loss, curve_sample, fit, training_set

training = training_set()
validation = curve_sample(seed=0, size=200)
degrees = range(10)
models = [fit(*training, degree) for degree in degrees]

plt.plot(degrees, [average_loss(model, *training) for model in models], "o-", label="training")
plt.plot(degrees, [average_loss(model, *validation) for model in models], "s-", label="validation")
plt.xticks(degrees)
plt.xlabel("degree $M$")
plt.ylabel("average loss")
plt.legend(loc="upper center")
