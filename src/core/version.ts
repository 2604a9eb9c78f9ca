/** The build puts the package's version here. */
export const VERSION: string = process.env.OPSBELT_BUILD_VERSION ?? "0.0.0-source";
